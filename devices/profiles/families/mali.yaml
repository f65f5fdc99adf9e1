# Register rules for listings of Malis that have no profile, from Mesa's Panfrost driver.
- like: mali-g610
  family: [Mali-G57, Mali-G68, "Mali-G7[78]"]
  register_steps: [{registers: 32, work_items: 1024}, {registers: 64, work_items: 512}]
# These have smaller cores than the G610, and take the rule of the generation before.
- like: mali-g610
  family: ["Mali-G[35]10"]
  register_steps: [{registers: 32, work_items: 1024}, {registers: 64, work_items: 512}]
  assumed: [register_steps]
