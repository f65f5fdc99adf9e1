kcheck_library(kcheck_running USES kcheck_loading kcheck_planning kcheck_oracles kcheck_targets kcheck_trial
                                   kcheck_reports)
