#define I ((int)get_global_id(0))
#define L ((int)get_local_id(0))

kernel void the_last_element(global int* x, global int* y) { y[I + 192] = x[255 - I]; }

kernel void past_the_end(global int* x, global int* y) {
  y[I] = x[I + 193];  // finds out-of-bounds: read outside argument x
}

kernel void before_the_start(global int* y) {
  y[I - 1] = 1;  // finds out-of-bounds: write outside argument y
}

kernel void far_away(global int* x, global int* y) {
  y[I << 22] = 1;  // finds out-of-bounds: write outside argument y
}

kernel void into_the_next_buffer(global int* x, global int* y) {
  x[y - x] = 1;  // finds out-of-bounds: write outside argument x
}

kernel void a_read_that_is_never_used(global int* x) {
  int unused = x[256];  // finds out-of-bounds: read outside argument x
}

kernel void the_tail_of_a_vector(global int* x, global int4* y) {
  y[I] = vload4(0, x + I + 190);  // finds out-of-bounds: read outside argument x
}

kernel void a_pointer_that_leaves_and_returns(global int* x, global int* y) {
  global int* before = x - 1000;
  y[I] = before[1000 + I];
}

kernel void a_guarded_read(global int* x, global int* y) { y[I] = I < 2 ? x[I + 254] : 0; }

kernel void a_local_array(global int* y) {
  local int tile[31];
  tile[L] = 1;  // finds out-of-bounds: write outside local array tile
}

kernel void a_local_argument(local int* scratch) {
  scratch[L + 33] = 1;  // finds out-of-bounds: write outside local argument scratch
}

kernel void a_private_array(global int* y) {
  int four[4] = {1, 2, 3, 4};
  y[I] = four[I % 5];  // finds out-of-bounds: read outside private array four
}

kernel void a_private_array_in_a_short_loop(global int* y) {
  int four[4];
  for (int i = 0; i <= 4; ++i) four[i] = i;  // finds out-of-bounds: write outside private array four
  y[I] = four[0];
}

kernel void into_the_next_row(global int* y) {
  local int tile[5][8];
  tile[L / 8][L % 8 + 1] = 1;  // finds out-of-bounds: write outside an inner array of local array tile
}

kernel void rows_as_one_array(global int* y) {
  local int tile[4][8];
  (&tile[0][0])[L] = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  y[I] = vload2(0, &tile[L % 3][7]).y + ((local int*)tile)[L] + (tile[0] + 1)[L / 2];
}

typedef struct { int first[2], second[2]; } Pair;
kernel void into_the_next_field(global int* y) {
  Pair pair = {{1, 2}, {3, 4}};
  y[I] = pair.first[I % 3];  // finds out-of-bounds: read outside an inner array of private variable pair
}

constant int table[3] = {1, 2, 3};
kernel void a_constant_table(global int* y) {
  y[I] = table[I & 3];  // finds out-of-bounds: read outside constant array table
}

kernel void a_constant_table_at_a_constant_index(global int* y) {
  int index = 3;
  y[I] = table[index];  // finds out-of-bounds: read outside constant array table
}

kernel void one_of_two_buffers(global int* a, global int* b, global int* y) {
  global int* chosen = I & 1 ? a : b;
  y[I] = chosen[I & 1 ? 0 : 256];  // finds out-of-bounds: read outside argument b
}

kernel void one_of_two_private_arrays(global int* y) {
  int a[2] = {1, 2}, b[3] = {3, 4, 5};
  int* chosen = I & 1 ? a : b;
  y[I] = chosen[2];  // finds out-of-bounds: read outside private array a
}

typedef struct { global int* data; int stride; } Tensor;
Tensor MakeTensor(global int* data) { Tensor t = {data, 5}; return t; }
global int* Row(const Tensor* t, int row) { return t->data + row * t->stride; }
kernel void a_pointer_in_a_structure(global int* x, global int* y) {
  Tensor t = MakeTensor(x);
  y[I] = *Row(&t, I);  // finds out-of-bounds: read outside argument x
}

kernel void a_pointer_in_an_array(global int* a, global int* b, global int* y) {
  global int* both[2] = {a, b};
  y[I] = both[I & 1][I];
  y[I] = both[I & 1][255 + (I & 1)];  // finds out-of-bounds: read outside argument b
}

kernel void a_pointer_through_a_number(global int* x, global int* y) {
  y[I] = *(global int*)(((size_t)(x + I) + 15) & ~(size_t)15);
}

kernel void a_null_pointer(global int* y) {
  global int* nothing = 0;
  y[I] = nothing[I];  // finds out-of-bounds: read through a null or wild pointer
}

kernel void a_wild_pointer(global int* y) {
  *(global int*)(size_t)(y[I] * 8 + 4096) = 1;  // finds out-of-bounds: write through a null or wild pointer
}

kernel void an_atomic(global int* y) {
  atomic_inc(y + 256);  // finds out-of-bounds: write outside argument y
}

typedef struct { int values[5]; } Five;
kernel void a_structure(global Five* x, global Five* y) {
  if (I == 0) y[0] = x[51];  // finds out-of-bounds: read outside argument x
}

kernel void an_image_write(write_only image2d_t y) {
  write_imagef(y, (int2)(I % 8 + 1, I / 8), 1.0f);  // finds out-of-bounds: write outside image y
}

kernel void an_image_read(read_only image2d_t x, global float4* y) {
  y[I] = read_imagef(x, (int2)(I, 0));  // finds out-of-bounds: read outside image x
}

kernel void a_clamped_image_read(read_only image2d_t x, global float4* y) {
  const sampler_t clamp_to_edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  y[I] = read_imagef(x, clamp_to_edge, (int2)(I, -1));
}

kernel void a_misaligned_vector(global int* x, global int4* y) {
  y[I] = *(global int4*)(x + I);  // finds misaligned-access: misaligned read of argument x
}

kernel void a_misaligned_word(global char* y) {
  *(global int*)(y + 8 * I + 1) = 1;  // finds misaligned-access: misaligned write of argument y
}

kernel void a_misaligned_local_vector(global int* y) {
  local int tile[132];
  *(local int4*)(tile + 4 * L + 2) = 0;  // finds misaligned-access: misaligned write of local array tile
}

kernel void vload_needs_only_its_elements_aligned(global int* x, global int4* y) { y[I] = vload4(0, x + I); }

typedef struct __attribute__((packed)) { char tag; int value; } Packed;
kernel void a_packed_structure(global Packed* x, global int* y) { y[I] = x[I].value; }

typedef struct {
  int sizes[3];
  int count;
  int rest[2];
} Header;

kernel void past_an_array_within_a_buffer(global Header* x, global int* y) {
  y[I] = x[1].sizes[I & 3];  // finds out-of-bounds: read outside an inner array of argument x
}

kernel void a_last_array_that_runs_on(global Header* x, global int* y) { y[I] = x->rest[I]; }

kernel void past_a_vectors_lanes(global int* y) {
  const int4 v = (int4)(I, 1, 2, 3);
  y[I] = v[I % 5];  // finds out-of-bounds: subscript outside a vector
}

kernel void an_array_taken_for_vectors(global int4* y) {
  int parts[8] = {0}, safe[8] __attribute__((aligned(16))) = {0};
  y[I] = ((int4*)safe)[I & 1];
  y[I] += ((int4*)parts)[I & 1];  // finds risk of misaligned-access: private array parts is not declared with the alignment that is used
}

typedef struct __attribute__((packed)) {
  int2 pair;
} Loose;

kernel void a_packed_view_of_an_array(global int2* y) {
  int parts[8] = {0};
  y[I] = ((Loose*)&parts[I & 3])->pair;
}

typedef struct {
  int all[2];
} Only;
typedef struct __attribute__((aligned(16))) {
  int count, rest[2];
} Padded;

kernel void last_arrays_of_other_shapes(global Only* a, global Padded* b, global int* y) {
  y[I] = a->all[I] + b->rest[I];
}

int LaneOfAll(int value, int i);
int LaneOf(int4 v, int i);
kernel void past_the_lanes_in_a_function(global int* y) { y[I] = LaneOfAll(I, I % 5) + LaneOf((int4)(I, 1, 2, 3), 4); }
int LaneOfAll(int value, int i) {
  const int4 all = value;
  return all[i];  // finds out-of-bounds: subscript outside a vector
}
int LaneOf(int4 v, int i) { return v[i]; }  // finds out-of-bounds: subscript outside a vector

kernel void past_the_lanes_in_memory(global int3* x, global int* y) {
  y[I] = x[1][I % 4];  // finds out-of-bounds: subscript outside a vector
}

kernel void a_chosen_lane_of_a_misaligned_vector(global int* y) {
  ((global int4*)(y + 1))[I / 4][I % 4] = 1;  // finds misaligned-access: misaligned read of argument y
}
