kcheck_library(kcheck_diagnosis USES kcheck_core PRIVATE ${RE2_LIBRARY})
kcheck_embed(kcheck_diagnosis VendorMessageFiles vendor_messages.txt)
