find_library(KCHECK_BOOST_CONTEXT libboost_context.a REQUIRED)
kcheck_library(kcheck_emulator_scheduler USES kcheck_emulator_checks PRIVATE kcheck_emulator_builtins
               ${KCHECK_BOOST_CONTEXT})
