#define I ((int)get_global_id(0))
#define L ((int)get_local_id(0))

kernel void a_sum_that_starts_nowhere(global int* x, global int* y) {
  int sum;
  for (int i = 0; i < 4; ++i) sum += x[i];
  y[I] = sum;  // finds uninitialized-read: uninitialized value of sum is written to argument y
}

kernel void set_on_one_path(global int* y) {
  int value;
  if (I != 40) value = 1;
  y[I] = value;  // finds uninitialized-read: uninitialized value of value is written to argument y
}

kernel void used_only_where_it_is_set(global int* y) {
  int value;
  if (I & 1) value = 1;
  if (I & 1) y[I] = value;
}

kernel void set_only_in_an_earlier_round(global int* y) {
  for (int i = 0; i < 2; ++i) {
    int value;
    if (i == 0) value = 1;
    y[I] = value;  // finds uninitialized-read: uninitialized value of value is written to argument y
  }
}

kernel void a_branch(global int* y) {
  int flag;
  if (flag) y[I] = 1;  // finds uninitialized-read: uninitialized value of flag decides a branch
}

kernel void an_address(global int* x, global int* y) {
  int index;
  y[I] = x[index];  // finds uninitialized-read: uninitialized value of index decides an address in argument x
}

kernel void a_private_array(global float* y) {
  float sums[4];
  for (int i = 0; i < 3; ++i) sums[i] = 0;
  y[I] = sqrt(sums[I & 3]);  // finds uninitialized-read: uninitialized value from private array sums is written to argument y
}

kernel void a_local_array(global int* y) {
  local int tile[32];
  if (I != 37) tile[L] = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  y[I] = tile[31 - L];  // finds uninitialized-read: uninitialized value from local array tile is written to argument y
}

kernel void garbage_times_zero(global float* y) {
  local float tile[32];
  y[I] = tile[L] * 0.0f;  // finds uninitialized-read: uninitialized value from local array tile is written to argument y
}

kernel void a_tile_whose_edge_is_never_stored(global int* y) {
  local int tile[32];
  if (L < 20) tile[L] = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  const int doubled = tile[L] * 2;
  if (L < 20) y[I] = doubled;
}

kernel void a_fresh_buffer(global int* fresh, global int* y) {
  y[I] = fresh[I];  // finds uninitialized-read: uninitialized value from argument fresh is written to argument y
}

kernel void a_fresh_buffer_that_is_written_first(global int4* fresh, global int* y) {
  fresh[I].y = 1;
  y[I] = fresh[I].y;
}

kernel void a_counter_that_starts_nowhere(global int* fresh) {
  atomic_inc(fresh);  // finds uninitialized-read: uninitialized value from argument fresh is written to argument fresh
}

kernel void a_fresh_image(read_only image2d_t fresh, global float4* y) {
  y[I] = read_imagef(fresh, (int2)(I % 8, I / 8));  // finds uninitialized-read: uninitialized value from image fresh is written to argument y
}

kernel void a_colour(write_only image2d_t y) {
  float4 colour;
  colour.xyz = 1.0f;
  write_imagef(y, (int2)(I % 8, I / 8), colour);  // finds uninitialized-read: uninitialized value of colour is written to image y
}

kernel void lanes_that_are_set(global float* y) {
  float4 v;
  v.xy = 1.0f;
  v = exp(fmax(v * 2.0f, 0.0f));
  y[I] = v.x + v.y;
}

kernel void a_lane_that_is_not(global float4* y) {
  float4 v;
  v.xyz = 1.0f;
  y[I] = v;  // finds uninitialized-read: uninitialized value of v is written to argument y
}

kernel void three_lanes(global float3* y) {
  float3 v;
  v.x = v.y = v.z = 1.0f;
  y[I] = v;
}

kernel void a_value_that_is_not_selected(global int4* y) {
  int4 nothing;
  y[I] = select((int4)1, nothing, (int4)(-(I > 100)));
}

kernel void an_integer_times_zero(global int* y) {
  local int tile[32];
  y[I] = tile[L] * (I > 100);
}

kernel void bits_that_are_masked_off(global int* y) {
  int word;
  word = (word & ~0xff) | 5;
  y[I] = word & 0xff;
}

typedef struct { char tag; int value; } Item;
kernel void padding(global Item* y) {
  local Item items[32];
  Item mine;
  mine.tag = 1;
  mine.value = 2;
  items[L] = mine;
  barrier(CLK_LOCAL_MEM_FENCE);
  y[I] = items[L ^ 1];
}

kernel void a_field(global Item* y) {
  Item mine;
  mine.tag = 1;
  y[I] = mine;  // finds uninitialized-read: uninitialized value from private variable mine is written to argument y
}

typedef union { char small; int large; } Either;
kernel void the_small_member_of_a_union(global Either* y) {
  Either mine;
  mine.small = 1;
  y[I] = mine;
}

void Set(int* out) { *out = 1; }
kernel void set_by_a_function(global int* y) {
  int value;
  Set(&value);
  y[I] = value;
}

int Sign(int x) {
  if (x > 0) return 1;
}
kernel void a_function_without_a_result(global int* y) {
  y[I] = Sign(I);  // finds uninitialized-read: uninitialized value of a function's result is written to argument y
}

kernel void integers_from_an_image_of_floats(read_only image2d_t x, global int* y) {
  y[I] = read_imagei(x, (int2)(0, 0)).x;  // finds uninitialized-read: undefined values are read from image x: its format is for read_imagef and write_imagef
}

kernel void integers_into_an_image_of_floats(write_only image2d_t y) {
  write_imageui(y, (int2)(I % 8, I / 8), 1);  // finds uninitialized-read: undefined values are written to image y: its format is for read_imagef and write_imagef
}

kernel void a_filter_at_integer_coordinates(read_only image2d_t x, global float* y) {
  const sampler_t linear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
  y[I] = read_imagef(x, linear, (int2)(1, 1)).x;  // finds uninitialized-read: undefined values are read from image x: integer coordinates need a sampler that does not normalise, filter or repeat
}

kernel void a_choice_that_reaches_nothing(global int* y) {
  int value;
  if (L < 20) value = L;
  if (value < 0 && value > -9) value = -value;
  value = value > 5 ? abs(value - 5) : value / 2;
  if (L < 20) y[I] = value;
}

kernel void a_choice_that_reaches_the_output(global int* y) {
  int value, sign = 1;
  if (L < 20) value = L;
  if (value < 0) sign = -1;
  y[I] = sign;  // finds uninitialized-read: uninitialized value of value is written to argument y
}

kernel void padding_that_the_host_never_reads(global int4* scratch, global int* y) {
  int4 padded;
  padded.xyz = I;
  scratch[I] = padded;
  y[I] = scratch[I].z;
}

kernel void padding_that_comes_back(global int4* scratch, global int* y) {
  int4 padded;
  padded.xyz = I;
  scratch[I] = padded;
  y[I] = scratch[I].w;  // finds uninitialized-read: uninitialized value from argument scratch is written to argument y
}

kernel void a_byte_that_is_set_in_two_steps(global uchar* fresh) {
  fresh[I] |= 0x0F;
  fresh[I] &= 0x0F;
}

typedef struct { int values[2]; float2 place; } Parts;
kernel void part_of_a_field(global Parts* y, global Parts* z) {
  Parts mine;
  mine.values[0] = 1;
  mine.place = 0;
  y[I] = mine;  // finds uninitialized-read: uninitialized value from private variable mine is written to argument y
  Parts other;
  other.values[0] = other.values[1] = 1;
  other.place.x = 0;
  z[I] = other;  // finds uninitialized-read: uninitialized value from private variable other is written to argument z
}

typedef struct { Item items[2]; } Items;
void Put(global Items* to, Items* from) { *to = *from; }
kernel void padding_within_a_field(global Items* y) {
  Items mine;
  for (int i = 0; i < 2; ++i) mine.items[i].tag = mine.items[i].value = 1;
  Put(y + I, &mine);
}

kernel void a_field_within_a_field(global Items* y) {
  Items mine;
  mine.items[0].tag = mine.items[0].value = mine.items[1].value = 1;
  y[I] = mine;  // finds uninitialized-read: uninitialized value from private variable mine is written to argument y
}

typedef struct { char tag; short value __attribute__((aligned(4))); } Spaced;
typedef struct { float3 place; Either either[2]; Spaced spaced[1]; } Mixed;
kernel void what_need_not_be_set(global Mixed* y) {
  Mixed mine;
  mine.place.x = mine.place.y = mine.place.z = 0;
  mine.either[0].small = mine.either[1].large = 1;
  mine.spaced[0].tag = mine.spaced[0].value = 1;
  if (I < 32) y[I] = mine;
}

kernel void padding_that_is_copied_as_bytes(global Spaced* y) {
  Spaced mine;
  mine.tag = mine.value = 1;
  __builtin_memcpy(y + I, &mine, sizeof mine);
}
