; The sum of 0 to n - 1 as the optimizer computes it, in 33 bits, and a rotation.
declare i32 @llvm.fshl.i32(i32, i32, i32)

define i32 @triangle(i32 %n) {
  %wide = zext i32 %n to i33
  %less = sub i33 %wide, 1
  %product = mul i33 %wide, %less
  %half = lshr i33 %product, 1
  %sum = trunc i33 %half to i32
  %rotated = call i32 @llvm.fshl.i32(i32 %sum, i32 %sum, i32 5)
  ret i32 %rotated
}
