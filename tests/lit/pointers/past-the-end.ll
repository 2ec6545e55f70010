; An index may lead out of its array, and a slot may be made after the entry block.
; RUN: %lli %s
; RUN: %opt -passes='gpu-prepare<target=vulkan>,gpu-lower-pointers,verify<gpu-pointers>' -S %s | %lli
%S = type { [2 x i32], i32 }
@s = global %S { [2 x i32] [i32 10, i32 20], i32 99 }

define i32 @before(i32 %n) {
  %end = getelementptr inbounds [2 x i32], ptr @s, i32 0, i32 %n
  %last = getelementptr inbounds i32, ptr %end, i32 -1
  %value = load i32, ptr %last
  ret i32 %value
}

define i32 @main() {
entry:
  %first = alloca i32
  store i32 1, ptr %first
  %value = call i32 @before(i32 2)
  br label %later
later:
  %second = alloca i32
  store i32 0, ptr %second
  %right = icmp eq i32 %value, 20
  %chosen = select i1 %right, ptr %second, ptr %first
  %status = load i32, ptr %chosen
  ret i32 %status
}
