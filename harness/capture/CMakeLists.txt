kcheck_library(kcheck_capture USES kcheck_running PRIVATE nlohmann_json::nlohmann_json)
