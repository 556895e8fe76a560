nam_test_on_devices(docs_listings ${CMAKE_CURRENT_SOURCE_DIR}/listings.sh $<TARGET_FILE:namcc>
                    ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/tutorial.md)
