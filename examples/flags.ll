; Bools in a struct, a global, a signature and memory.
%Pixel = type { i1, <4 x i1>, float }

@last = global %Pixel { i1 true, <4 x i1> <i1 true, i1 false, i1 true, i1 false>, float 0.0 }

define i1 @exchange(float %depth) {
  %old = load i1, ptr @last
  %near = fcmp olt float %depth, 1.0
  store i1 %near, ptr @last
  ret i1 %old
}
