kcheck_library(kcheck_running USES kcheck_core kcheck_devices kcheck_diagnosis kcheck_loading kcheck_kernels
                                   kcheck_reference kcheck_reports PRIVATE nlohmann_json::nlohmann_json)
