# For ci/package: installs a finished build, so that the wheel holds the very files of the .deb and the tarball.
cmake_minimum_required(VERSION 3.25)
project(kcheck_wheel LANGUAGES NONE)
install(SCRIPT ${KCHECK_BUILD}/cmake_install.cmake)
include(licences.cmake)
