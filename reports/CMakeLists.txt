find_package(pugixml REQUIRED)
kcheck_library(kcheck_reports USES kcheck_core PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml yaml-cpp)
kcheck_embed(kcheck_reports ReportPageFiles page/*)
kcheck_embed(kcheck_reports ReproFiles repro/* ../devices/launch/* ../core/portable/*)
