// A pipe's reservation is a plain value, which may pass through a phi.
// REQUIRES: llvm22, clang
// RUN: clang -cl-std=CL2.0 -target spirv64 -O2 -S -emit-llvm %s -o - | %opt -passes='gpu-structurize,verify<gpu-structure>' -S -o %t.ll
// RUN: grep -q 'phi target("spirv.ReserveId")' %t.ll && llc -filetype=obj %t.ll -o - | spirv-val -
kernel void drain(read_only pipe int in, global int *out, int rows, int columns) {
  for (int row = 0; row < rows; row++) {
    for (int column = 0; column < columns; column++) {
      if (out[column] > 2) {
        reserve_id_t ticket = reserve_read_pipe(in, 2);
        if (read_pipe(in, ticket, 0, out + column) == 0) {
          read_pipe(in, ticket, 1, out);
          commit_read_pipe(in, ticket);
          return;
        }
      }
      out[column] += 1;
    }
    out[row] *= 2;
  }
  out[1] = 0;
}
