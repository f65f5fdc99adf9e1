// Events call the program back from a thread of their own, as a board's driver does.
#pragma once

#include <functional>

namespace kcheck::emulator::api {

void CallBackLater(std::function<void()> callback);
bool IsInCallback();
// Gives those that are due a moment to run, so that a program which counts on that behaves alike in each run.
void LetCallbacksRun();

}  // namespace kcheck::emulator::api
