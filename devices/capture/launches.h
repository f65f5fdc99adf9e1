// Makes a launch for the program, and records it if it is the first of its kind.
#pragma once

#include "devices/capture/launch_plan.h"

namespace kcheck::capture {

cl_int Launch(const LaunchCall& call, cl_event* event_out);
// Gives the recorder's own event to the program, or releases it where the program wants none.
void HandOver(cl_event event, cl_event* event_out);

}  // namespace kcheck::capture
