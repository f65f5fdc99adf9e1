kcheck_library(kcheck_loading USES kcheck_core PRIVATE yaml-cpp nlohmann_json::nlohmann_json)
