# A wheel keeps the licences of all that it carries with its metadata too, where tools look for them.
if(SKBUILD_METADATA_DIR)
  install(CODE "file(COPY \"${SKBUILD_DATA_DIR}/share/doc/kcheck/licences/\" DESTINATION \"${SKBUILD_METADATA_DIR}/licenses/carried\")")
endif()
