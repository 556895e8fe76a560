# The examples and the benchmark check their own results against direct calls.
nam_test_on_devices(example_hello sh -c "test \"$(\"$0\")\" = 10" $<TARGET_FILE:example_hello>)
nam_test_on_devices(example_block_hashes sh -c "\"$0\" <\"$0\"" $<TARGET_FILE:example_block_hashes>)
nam_test_on_devices(example_clouds example_clouds /dev/null)
nam_test_on_devices(example_raymarch example_raymarch /dev/null 160)
nam_test_on_devices(bench bench --tiny)
