kcheck_library(kcheck_running USES kcheck_core kcheck_devices kcheck_diagnosis kcheck_loading kcheck_kernels
                                   kcheck_importers kcheck_reference kcheck_reports PRIVATE nlohmann_json::nlohmann_json)
kcheck_embed(kcheck_running ShrinkFiles shrinking/cvise_passes.json)
