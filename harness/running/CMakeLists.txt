kcheck_library(kcheck_running USES kcheck_core kcheck_devices kcheck_diagnosis kcheck_loading kcheck_kernels
<<<<<<< HEAD
                                   kcheck_reference kcheck_reports PRIVATE nlohmann_json::nlohmann_json)
=======
                                   kcheck_reference kcheck_reports)
kcheck_embed(kcheck_running ShrinkFiles cvise_passes.json)
>>>>>>> 2e230ca (Add kcheck devices and kcheck shrink)
