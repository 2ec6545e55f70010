; What the optimizer leaves of `Tile[y][x - 1]` and of a copy: byte offsets, and a memcpy.
@Tile = addrspace(3) global [8 x [16 x float]] undef

declare void @llvm.memcpy.p0.p3.i32(ptr, ptr addrspace(3), i32, i1)

define float @left(i32 %y, i32 %x) {
  %copy = alloca [2 x float]
  %row = getelementptr [64 x i8], ptr addrspace(3) @Tile, i32 %y
  %cell = getelementptr float, ptr addrspace(3) %row, i32 %x
  %before = getelementptr i8, ptr addrspace(3) %cell, i32 -4
  call void @llvm.memcpy.p0.p3.i32(ptr %copy, ptr addrspace(3) %before, i32 8, i1 false)
  %value = load float, ptr %copy
  ret float %value
}
