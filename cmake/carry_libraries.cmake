# Run by `cmake --install`. Copies each shared library that `programs` and `libraries` need, but for the C and C++
# runtimes and zlib, into the tree, under names that `users` then ask for. Then copies the licences of those, and of the Debian packages in `built_in`.
# In a cross build, they all come from the Debian in the folder `root`.
if(root)
  set(CMAKE_LDCONFIG_COMMAND /sbin/ldconfig ${root}/usr/lib/${triplet})
endif()
set(dpkg_query dpkg-query --admindir=${root}/var/lib/dpkg)
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${programs} LIBRARIES ${libraries} RESOLVED_DEPENDENCIES_VAR needed
     PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|z)\\.so")
list(FILTER needed EXCLUDE REGEX "/libkcheck-[^/]*$")

set(tree $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX})
find_program(patchelf patchelf REQUIRED)
set(packages ${built_in})
foreach(library IN LISTS needed)
  # The loader keeps one library of each name in a process, so ours must not have the name of a program's own.
  cmake_path(GET library FILENAME name)
  string(REGEX REPLACE "^lib" "libkcheck-" own_name ${name})
  list(APPEND renames --replace-needed ${name} ${own_name})
  # A wheel cannot hold a link, so the file itself takes the name that is asked for.
  file(REAL_PATH ${library} library)
  file(INSTALL DESTINATION ${CMAKE_INSTALL_PREFIX}/libexec/kcheck/lib TYPE FILE RENAME ${own_name} FILES ${library})
  execute_process(COMMAND ${patchelf} --set-soname ${own_name} ${tree}/libexec/kcheck/lib/${own_name}
                  COMMAND_ERROR_IS_FATAL ANY)
  cmake_path(GET library FILENAME file)
  execute_process(COMMAND ${dpkg_query} --search */${file} OUTPUT_VARIABLE owner COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "^[^:]+" owner ${owner})
  list(APPEND packages ${owner})
endforeach()
file(GLOB carried ${tree}/libexec/kcheck/lib/*)
list(TRANSFORM users PREPEND ${tree}/)
foreach(user IN LISTS users carried)
  execute_process(COMMAND ${patchelf} ${renames} ${user} COMMAND_ERROR_IS_FATAL ANY)
endforeach()
list(REMOVE_DUPLICATES packages)
list(SORT packages)

set(licences ${CMAKE_INSTALL_PREFIX}/share/doc/kcheck/licences)
foreach(package IN LISTS packages)
  file(REAL_PATH ${root}/usr/share/doc/${package}/copyright copyright)
  file(INSTALL DESTINATION ${licences} TYPE FILE RENAME ${package} FILES ${copyright})
  # Debian's files refer to the common licences by path.
  file(READ ${copyright} text)
  string(REGEX MATCHALL "/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]" common "${text}")
  foreach(path IN LISTS common)
    cmake_path(GET path FILENAME name)
    if(EXISTS ${root}${path})
      file(REAL_PATH ${root}${path} path)
      file(INSTALL DESTINATION ${licences}/common-licenses TYPE FILE MESSAGE_NEVER RENAME ${name} FILES ${path})
    endif()
  endforeach()
endforeach()

execute_process(COMMAND ${dpkg_query} --show "--showformat=\${Package}: \${source:Package} \${source:Version}\n" ${packages}
                OUTPUT_VARIABLE sources COMMAND_ERROR_IS_FATAL ANY)
file(WRITE $ENV{DESTDIR}${licences}/README
     "kcheck carries code of these Debian packages, unchanged but for the libraries' names. Each one's licence is in the file of its name here.\n"
     "After each is its source package, which https://snapshot.debian.org/ keeps.\n\n${sources}")
