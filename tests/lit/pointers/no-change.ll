; RUN: %opt -passes='gpu-lower-pointers,verify<gpu-pointers>' -S %s | diff - <(%opt -S %s)
@table = global [4 x { i32, <2 x float> }] zeroinitializer

declare void @take(ptr)

define float @typed(i64 %i, ptr %argument) {
  %slot = alloca i32
  store i32 1, ptr %slot
  call void @take(ptr %slot)
  %entry = getelementptr [4 x { i32, <2 x float> }], ptr @table, i64 0, i64 %i
  %lane = getelementptr { i32, <2 x float> }, ptr %entry, i32 0, i32 1, i32 1
  %value = load float, ptr %lane
  %field = getelementptr { i32, float }, ptr %argument, i32 0, i32 1
  store float %value, ptr %field
  ret float %value
}
