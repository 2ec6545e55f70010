; Two images in one stack slot, of which a loop replaces one. docs/internals/tracker.md follows this.
define spir_kernel void @k(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 %again) {
entry:
  %pair = alloca [2 x ptr addrspace(1)]
  %second = getelementptr i8, ptr %pair, i64 8
  store ptr addrspace(1) %a, ptr %pair
  store ptr addrspace(1) %a, ptr %second
  br label %loop
loop:
  %x = load ptr addrspace(1), ptr %pair
  %y = load ptr addrspace(1), ptr %second
  call void @use(ptr addrspace(1) %x, ptr addrspace(1) %y)
  store ptr addrspace(1) %b, ptr %second
  br i1 %again, label %loop, label %done
done:
  ret void
}

declare void @use(ptr addrspace(1), ptr addrspace(1))
