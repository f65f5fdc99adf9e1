kcheck_library(kcheck_loading USES kcheck_core PRIVATE yaml-cpp nlohmann_json::nlohmann_json)
kcheck_embed(kcheck_loading ShippedProfileFiles ${PROJECT_SOURCE_DIR}/devices/profiles/*.yaml)
kcheck_embed(kcheck_loading FamilyFiles ${PROJECT_SOURCE_DIR}/devices/profiles/families/*.yaml)
