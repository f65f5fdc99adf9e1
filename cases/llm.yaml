# One decoder block with the sizes of Llama 3.2 1B, in half, with 4-bit weights in blocks of 32.
# `--set TOKENS=1` is one step of decoding; `--set PAST=4096` is a long context.
defaults:
  params: {TOKENS: 16, PAST: 496, WIDTH: 2048, HIDDEN: 8192, HEADS: 32, KV_HEADS: 8, HEAD: 64}
tests:
  # The block has two of these.
  - name: norm
    op: rms_normalization
    inputs: [&stream {shape: [1, TOKENS, WIDTH], type: half}, {shape: [WIDTH], type: half}]

  # A block of 32 weights takes 16 bytes, and has one scale. The output's projection has the query's sizes.
  - name: query
    op: matmul_nbits
    inputs: [*stream, {shape: [HEADS * HEAD, WIDTH / 32, 16], type: uchar}, {shape: [HEADS * HEAD, WIDTH / 32], type: half}]
  - name: key-and-value
    op: matmul_nbits
    inputs: [*stream, {shape: [KV_HEADS * HEAD, WIDTH / 32, 16], type: uchar}, {shape: [KV_HEADS * HEAD, WIDTH / 32], type: half}]

  - name: rotate-query
    op: rotary_embedding
    inputs:
      - &queries {shape: [1, TOKENS, HEADS * HEAD], type: half}
      - &table {shape: [PAST + TOKENS, HEAD / 2], type: half}
      - *table
      - &positions {shape: [1, TOKENS], type: int}
    attributes: {num_heads: HEADS}
  - name: rotate-key
    op: rotary_embedding
    inputs: [{shape: [1, TOKENS, KV_HEADS * HEAD], type: half}, *table, *table, *positions]
    attributes: {num_heads: KV_HEADS}

  - name: extend-cache
    op: concat
    inputs: [{shape: [1, KV_HEADS, PAST, HEAD], type: half}, {shape: [1, KV_HEADS, TOKENS, HEAD], type: half}]
    attributes: {axis: 2}
  - name: attention
    op: attention
    inputs: [*queries, &cache {shape: [1, KV_HEADS, PAST + TOKENS, HEAD], type: half}, *cache]
    attributes: {q_num_heads: HEADS, is_causal: 1, past_length: PAST}
  - {name: residual, op: add, inputs: [*stream, *stream]}

  - name: gate-and-up
    op: matmul_nbits
    inputs: [*stream, {shape: [HIDDEN, WIDTH / 32, 16], type: uchar}, {shape: [HIDDEN, WIDTH / 32], type: half}]
  # silu(gate) * up is sigmoid(gate) * gate * up.
  - {name: sigmoid, op: sigmoid, inputs: [&hidden {shape: [1, TOKENS, HIDDEN], type: half}]}
  - {name: gating, op: mul, inputs: [*hidden, *hidden]}
  - name: down
    op: matmul_nbits
    inputs: [*hidden, {shape: [WIDTH, HIDDEN / 32, 16], type: uchar}, {shape: [WIDTH, HIDDEN / 32], type: half}]
