// The .npy reader and writer.
#include "core/npy.h"

#include <gmock/gmock.h>

#include <random>

#include "core/error.h"

namespace kcheck {
namespace {

using testing::ElementsAre;

std::string Npy(const std::string& descr, const std::string& fortran, const std::string& shape,
                const std::string& data) {
  const std::string header =
      "{'descr': " + descr + ", 'fortran_order': " + fortran + ", 'shape': " + shape + ", }\n";
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + data;
}

std::string NpyFault(const std::string& bytes) {
  try {
    ParseNpy(bytes);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Npy, ReadsOtherOrders) {
  EXPECT_THAT(ToDoubles(ParseNpy(Npy("'|u1'", "True", "(2, 3)", "\1\4\2\5\3\6"))),
              ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THAT(ToDoubles(ParseNpy(Npy("'>i2'", "False", "(2L,)", "\1\2\xff\xfe"))), ElementsAre(258, -2));
  EXPECT_THAT(ToDoubles(ParseNpy(Npy("'|b1'", "False", "()", "\1"))), ElementsAre(1));
}

TEST(Npy, ExplainsWhatItCannotRead) {
  EXPECT_EQ(NpyFault("PK\3\4 and the rest"), "it is an .npz archive; save one array with numpy.save");
  EXPECT_EQ(NpyFault(Npy("'<c8'", "False", "()", "")), "its type <c8 is not a plain integer or float");
  EXPECT_EQ(NpyFault(Npy("'<f4'", "False", "(2,)", "abcd")),
            "it holds 4 bytes of data, but its shape [2] needs 8");
  EXPECT_EQ(NpyFault(Npy("'<f4'", "False", "(-1,)", "")), "the shape [-1] has a negative size");
}

TEST(Npy, APackedFileReadsBackAndADamagedOneIsRefused) {
  const TemporaryFolder folder;
  const Path path = folder.path() / "a.npy.zst";
  const TensorType type{ElementType::kFloat, {300, 1000}};
  const Tensor tensor = Materialize(type, DefaultFill(type.element));
  std::string packed = PackNpy(FormatNpy(tensor));
  WriteFile(path, packed);
  EXPECT_EQ(ReadNpyType(path), type);
  EXPECT_EQ(*ReadNpy(path).data, *tensor.data);
  WriteFile(path, packed.substr(0, packed.size() - 2));
  EXPECT_THROW(ReadNpy(path), InputError);
  packed[packed.size() / 2] ^= 1;
  WriteFile(path, packed);
  EXPECT_THROW(ReadNpy(path), InputError);
  WriteFile(path, FormatNpy(tensor));
  EXPECT_THROW(ReadNpyType(path), InputError);
}

TEST(Npy, RandomTensorsReadBackAndDamagedOnesStayWhole) {
  std::mt19937 random(5);
  for (int round = 0; round < 3000; ++round) {
    TensorType type{static_cast<ElementType>(random() % 11), Shape(random() % 4)};
    for (int64_t& size : type.shape) size = static_cast<int64_t>(random() % 4);
    const Tensor tensor = Materialize(type, DefaultFill(type.element));
    std::string bytes = FormatNpy(tensor);
    ASSERT_EQ((bytes.size() - tensor.data->size()) % 64, 0);
    ASSERT_EQ(ParseNpy(bytes).type, type);
    ASSERT_EQ(*ParseNpy(bytes).data, *tensor.data);

    bytes[random() % std::min<size_t>(bytes.size(), 80)] = static_cast<char>(random());
    if (round % 4 == 0) bytes.resize(random() % bytes.size());
    if (NpyFault(bytes) != "accepted") continue;
    const Tensor damaged = ParseNpy(bytes);
    ASSERT_EQ(std::ssize(*damaged.data), damaged.type.bytes());
  }
}

}  // namespace
}  // namespace kcheck
