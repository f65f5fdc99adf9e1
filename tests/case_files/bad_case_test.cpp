// Bad case files: the whole message for each kind of fault, and damage at random.
#include <gmock/gmock.h>

#include <random>

#include "tests/case_files/case_folder.h"

namespace kcheck {
namespace {

using Faults = std::vector<std::pair<std::string, std::string>>;

// Each text replaces the '@' of `frame`.
void ExpectFaults(const std::string& frame, int line, const Faults& faults) {
  const CaseFolder folder;
  for (const auto& [text, message] : faults) {
    EXPECT_EQ(folder.FaultOf(ReplaceAll(frame, "@", text)),
              "c.yaml:" + std::to_string(line) + ": " + message);
  }
}

TEST(BadCase, TopLevel) {
  ExpectFaults(
      "@", 1,
      {
          {"", "the file must be a map with a 'tests' list, but is empty"},
          {"test: []", "unknown key 'test'; did you mean 'tests'?"},
          {"devices: [cpu]", "'tests' is missing"},
          {"tests: {name: a}", "'tests' must be a list, with '- ' before each test, not a map"},
          {"{format: 2, news: 1}", "this kcheck reads format 1, not 2"},
          {"{devices: [gone.yaml], tests: []}",
           "cannot read 'gone.yaml': No such file or directory (paths start at the case file's folder)"},
          {"tests: [{name: a, op: relu}, {name: a, op: exp}]",
           "there is already a test named 'a', on line 1"},
      });
}

TEST(BadCase, Subjects) {
  ExpectFaults(
      "tests:\n- {name: t, @}", 2,
      {
          {"timeout: 1", "a test needs one of source, code, generator, op, command, unsupported"},
          {"sourse: a.cl", "unknown key 'sourse'; did you mean 'source'?"},
          {"code: k, op: relu", "a test cannot have both 'code' and 'op'"},
          {"op: relu, global: [1]", "'global' does not apply to a test with 'op'"},
          {"code: k", "'global' is missing; give the launch's size, or 'launch: false' to build only"},
          {"source: sub", "cannot read 'sub': it is not a file"},
          {"source: 'sub\\k.cl'",
           "cannot read 'sub\\k.cl': No such file or directory (separate folders with '/')"},
          {"source: a.npy", "the source is empty"},
          {"command: sh a.sh",
           "'command' must be a list such as [program, argument], since no shell runs it, not 'sh a.sh'"},
          {"generator: []", "the command names no program"},
          {"command: [a, '${FSAT}'], knobs: {FAST: [0]}",
           "unknown param or knob 'FSAT'; did you mean 'FAST'?"},
          {"op: relu, inputs: [1, 3]",
           "'inputs[0]' must be a shape such as [1, 3, 224, 224], or a map with 'shape', not '1'"},
          {"op: conv, knobs: {S: [1]}, attributes: {strides: S}",
           "an attribute may depend on params, but not on knobs"},
      });
}

TEST(BadCase, SpaceAndConditions) {
  ExpectFaults(
      "tests:\n- name: t\n  code: k\n  global: [4]\n  params: {N: 4}\n  @\n", 6,
      {
          {"knobs: {N: [1]}", "'N' is both a param and a knob"},
          {"knobs: {WG: [16, 0x10]}", "knob WG lists 16 twice"},
          {"knobs: {WG: []}", "knob WG has no values"},
          {"knobs: {a-b: [1]}", "'a-b' cannot name a macro: use letters, digits and '_'"},
          {"where: [SIZE > 1]", "unknown param or knob 'SIZE'; the choices are N"},
          {"where: [1 / (N - 4)]", "in '1 / (N - 4)' with N=4: division by zero"},
          {"where: !N || 1", "text that starts with '!' needs quotes"},
          {"where: [!N]", "YAML reads '!N' as a tag; put text that starts with '!' in quotes"},
          {"timeout: 60s", "'timeout' must be a number of seconds, above 0 and up to a week, not '60s'"},
          {"tolerance: {abs: -1}", "'abs' must be a finite number from 0, not '-1'"},
          {"expect: {cause: local-memry}", "unknown cause 'local-memry'; did you mean 'local-memory'?"},
          {"local: [2, 2]", "'local' has 2 sizes, but 'global' has 1"},
          {"global: [8]", "repeated key 'global'; it is also on line 4"},
          {"buffers: [{out: y, shape: [1]}]", "no launch is given the output 'y'"},
          {"reference: {op: relu}",
           "the test has a reference, but no 'out' or 'inout' buffer to compare with it"},
      });
}

TEST(BadCase, Arguments) {
  ExpectFaults(
      "tests:\n- name: t\n  code: k\n  global: [4]\n  params: {N: 300}\n  args:\n  - {in: x, shape: [4]}\n  "
      "- @",
      8,
      {
          {"{input: a, shape: [1]}", "unknown key 'input'; did you mean 'inout'?"},
          {"{in: x, shape: [4]}",
           "buffer 'x' is already declared on line 7; to pass it again, give only its name"},
          {"y", "unknown buffer 'y'; the choices are x"},
          {"N", "a scalar is written {scalar: n, type: int, value: N}"},
          {"{in: a}", "'shape' is missing"},
          {"{in: a, shape: [1,024]}", "YAML reads 1,024 as two values; write 1024"},
          {"{in: a, shape: [N - 301]}", "the shape [-1] has a negative size"},
          {"{in: a, shape: [1 << 30, 1 << 30]}",
           "the shape [1073741824, 1073741824] is too large: the limit is 1,099,511,627,776 elements"},
          {"{in: a, shape: [1], type: flaot}", "unknown type 'flaot'; did you mean 'float'?"},
          {"{out: a, shape: [1], fill: 0}", "'out' buffers start as poison; use 'inout' to fill one"},
          {"{in: a, shape: [1], type: uchar, fill: 256}", "256 does not fit in uchar"},
          {"{in: a, shape: [1], type: int, fill: 0.5}", "0.5 does not fit in int"},
          {"{in: a, shape: [1], type: half, fill: 1e5}", "1e5 does not fit in half"},
          {"{in: a, shape: [1], type: uint, fill: {uniform: [-1, 1]}}", "-1 does not fit in uint"},
          {"{in: a, shape: [1], type: int, fill: {uniform: [0.2, 0.8]}}",
           "no multiple of 1 lies in [0.2, 0.8]"},
          {"{in: a, shape: [1], fill: {uniform: [1, 0]}}", "'uniform' has its low end above its high end"},
          {"{in: a, shape: [1], fill: {step: 0.1}}", "'step' must be a power of two, not '0.1'"},
          {"{in: a, shape: [4, 3], image: true}",
           "an image's shape is [W, C], [H, W, C] or [D, H, W, C], where C is 1, 2 or 4 channels"},
          {"{scalar: n, type: char, value: N}", "N is 300, which does not fit in char"},
          {"{scalar: n, type: long, value: 9223372036854775808}", "9223372036854775808 does not fit in long"},
          {"{scalar: n, value: 1.0 / 3}", "'1.0 / 3' would be worked out in whole numbers; write its value"},
          {"{scalar: n, type: int2, value: [1]}", "the type takes 2 values, not 1"},
          {"{scalar: n, type: int, bytes: '00'}", "int takes 4 bytes"},
          {"{scalar: n, bytes: '0x1'}", "'bytes' must be pairs of hex digits, in memory order, not '0x1'"},
          {"{scalar: n, value:1}", "'value:1' needs a space after its ':'"},
      });
}

TEST(BadCase, References) {
  ExpectFaults("tests:\n- name: t\n  code: k\n  global: [4]\n  args: [{out: y, shape: [4]}]\n  reference: @",
               6,
               {
                   {"relu", "'reference' must be a map such as {op: matmul}, not 'relu'"},
                   {"{file: a.npy}", "unknown key 'file'; did you mean 'files'?"},
                   {"{files: {z: a.npy}}", "unknown output 'z'; the choices are y"},
                   {"{ranges: {y: a.npy}}", "a range is two files: [low.npy, high.npy]"},
                   {"{code: k}", "'global' is missing"},
                   {"{command: [a, '${z}']}", "unknown param or knob 'z'; the choices are y"},
               });
}

TEST(BadCase, DamageGivesACaseOrAMessageWithItsLine) {
  const CaseFolder folder;
  const std::string sample = EveryKey();
  const std::vector<std::string> pieces = {
      "[",    "]",    "{",     "}",  ",", ": ",   "\n",      "\t",    "\"",
      "'",    "*row", "&row ", "(",  ")", "null", "-",       "1e999", "99999999999999999999",
      ".nan", "${",   "---\n", "? ", "|", "\xff", {"\0", 1}, "[]",    "{}"};
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 1500; ++round) {
    std::string text = sample;
    size_t at = random() % text.size(), length = random() % 4;
    if (round % 2 == 0) {  // A whole value, so that the damage gets past the syntax.
      at = std::min(text.find(": ", at), text.size() - 3) + 2;
      length = text.find_first_of(",}\n", at) - at;
    }
    const std::string fault = folder.FaultOf(text.replace(at, length, pieces[random() % pieces.size()]));
    if (fault == "accepted") continue;
    ++refused;
    ASSERT_THAT(fault, testing::ContainsRegex("^c\\.yaml:[1-9][0-9]*: .")) << text;
  }
  EXPECT_GT(refused, 1000);
}

}  // namespace
}  // namespace kcheck
