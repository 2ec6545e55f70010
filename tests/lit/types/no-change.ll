; RUN: %opt -passes='gpu-legalize-types,verify<gpu-types>' -S %s | diff - <(%opt -S %s)
declare <3 x i32> @llvm.umin.v3i32(<3 x i32>, <3 x i32>)

define <3 x i32> @legal(<3 x i32> %a, <3 x i16> %b, i64 %c) {
  %wide = zext <3 x i16> %b to <3 x i32>
  %least = call <3 x i32> @llvm.umin.v3i32(<3 x i32> %a, <3 x i32> %wide)
  %is_odd = trunc i64 %c to i1
  %chosen = select i1 %is_odd, <3 x i32> %least, <3 x i32> %a
  ret <3 x i32> %chosen
}
