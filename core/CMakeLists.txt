# Archives, since the emulator takes this folder into programs that have their own.
find_library(XXHASH_ARCHIVE libxxhash.a REQUIRED)
find_library(ZSTD_ARCHIVE libzstd.a REQUIRED)
kcheck_library(kcheck_core USES fmt::fmt Threads::Threads PRIVATE ${XXHASH_ARCHIVE} ${ZSTD_ARCHIVE}
               nlohmann_json::nlohmann_json)
target_sources(kcheck_core PRIVATE portable/values.c)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS KCHECK_VERSION="${PROJECT_VERSION}")
