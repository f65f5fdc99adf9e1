# Writes text files into one C++ source; run by kcheck_embed.
set(entries "")
foreach(path IN LISTS FILES)
  cmake_path(GET path FILENAME name)
  file(READ ${path} text)
  string(APPEND entries "      {\"${name}\", R\"kcheck_text(${text})kcheck_text\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"core/embedded.h\"
namespace kcheck {
EmbeddedFiles ${FUNCTION}() {
  static constexpr EmbeddedFile kFiles[] = {
${entries}  };
  return kFiles;
}
}  // namespace kcheck
")
