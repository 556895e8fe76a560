nam_device_test(checked_bounds SOURCES bounds.c OPTIONS --checked)
