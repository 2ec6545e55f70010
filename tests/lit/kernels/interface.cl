// RUN: %kernels %s -S -o - | FileCheck %s --implicit-check-not='Capability Int64'
// RUN: %kernels %s -O0 -g -o %t.spv
// RUN: %run-shader %t.spv --kernel reverse --constant 0 4 --constant 3 1 --constant 4 4 \
// RUN:   --storage 0 1 2 3 4 --storage 2 7 0 0 0 0 100 0 0 20 3000 | FileCheck %s --check-prefix=RESULT
// RESULT: 3132 3131 3130 3129

// CHECK-DAG: OpExecutionModeId %reverse LocalSizeId
// CHECK-DAG: OpExecutionMode %fixed LocalSize 2 3 1
// CHECK-DAG: OpDecorate %data Aliased
// CHECK: [[REVERSE:%[0-9]+]] = {{.*}} Kernel %reverse {{%[0-9]+}} %uint_6
// CHECK: ArgumentStorageBuffer [[REVERSE]] %uint_0 %uint_0 %uint_0
// CHECK: ArgumentPodStorageBuffer [[REVERSE]] %uint_1 %uint_0 %uint_2 %uint_0 %uint_1
// CHECK: ArgumentWorkgroup [[REVERSE]] %uint_2 %uint_4 %uint_4
// CHECK: ArgumentStorageBuffer [[REVERSE]] %uint_3 %uint_0 %uint_1
// CHECK: ArgumentPodStorageBuffer [[REVERSE]] %uint_4 %uint_0 %uint_2 %uint_16 %uint_16
// CHECK: ArgumentPodStorageBuffer [[REVERSE]] %uint_5 %uint_0 %uint_2 %uint_32 %uint_8
// CHECK: PropertyRequiredWorkgroupSize {{%[0-9]+}} %uint_2 %uint_3 %uint_1
// CHECK: SpecConstantWorkgroupSize %uint_0 %uint_1 %uint_2
// CHECK: SpecConstantWorkDim %uint_3
typedef struct { int terms[2]; } Pair;

kernel void reverse(global int *data, char small, local int *tile, constant int *unused, int3 wide, Pair pair) {
  event_t copy = async_work_group_copy(tile, data, get_local_size(0), 0);
  wait_group_events(1, &copy);
  pair.terms[small & 1] += get_work_dim();
  data[get_local_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)] + small + wide.y + pair.terms[0] + pair.terms[1];
}

__attribute__((reqd_work_group_size(2, 3, 1))) kernel void fixed(global int *restrict sizes) { sizes[0] = get_local_size(1); }
