%Pixel = type { i8, i8, float }

@last = global %Pixel { i8 1, i8 5, float 0.000000e+00 }

define i8 @exchange(float %depth) {
  %old = load i8, ptr @last, align 1
  %near = fcmp olt float %depth, 1.000000e+00
  %1 = zext i1 %near to i8
  store i8 %1, ptr @last, align 1
  ret i8 %old
}
