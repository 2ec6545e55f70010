; RUN: %opt -passes='print<gpu-resources><callee=use;callee=number>' -disable-output %s 2>&1 | FileCheck --match-full-lines %s
; RUN: %opt -passes='gpu-resolve-resources<callee=use;callee=number>,verify<gpu-resources><callee=use>' -disable-output %s

declare void @use(ptr)
declare void @number(i32)
declare void @keep(ptr)
declare void @reads(ptr nocapture readonly)
declare void @writes(ptr nocapture)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.lifetime.start.p0(i64, ptr)

@table = constant { i8, [2 x i32] } { i8 0, [2 x i32] [i32 18, i32 20] }
@weak = weak constant i32 18
@leak = global ptr null

; CHECK: @overlapping_move: @use operand 0 = %b
define void @overlapping_move(ptr %a, ptr %b) {
  %s = alloca [3 x ptr]
  %s1 = getelementptr ptr, ptr %s, i64 1
  %s2 = getelementptr ptr, ptr %s, i64 2
  store ptr %a, ptr %s
  store ptr %b, ptr %s1
  call void @llvm.memmove.p0.p0.i64(ptr %s1, ptr %s, i64 16, i1 false)
  %v = load ptr, ptr %s2
  call void @use(ptr %v)
  ret void
}

; CHECK-NEXT: @fills: @use operand 0 = ptr null
; CHECK-NEXT: @fills: @number operand 0 = i32 16843009
; CHECK-NEXT: @fills: @use operand 0 = unknown: it is a part of a value, or made of several
; CHECK-NEXT: @fills: @use operand 0 = unknown: it is a part of a value, or made of several
define void @fills(ptr %a, i64 %n) {
  %s = alloca ptr
  store ptr %a, ptr %s
  call void @llvm.memset.p0.i64(ptr %s, i8 0, i64 8, i1 false)
  %zero = load ptr, ptr %s
  call void @use(ptr %zero)
  call void @llvm.memset.p0.i64(ptr %s, i8 1, i64 4, i1 false)
  %ones = load i32, ptr %s
  call void @number(i32 %ones)
  store ptr %a, ptr %s
  store i8 0, ptr %s
  %dented = load ptr, ptr %s
  call void @use(ptr %dented)
  store ptr %a, ptr %s
  call void @llvm.memset.p0.i64(ptr %s, i8 0, i64 %n, i1 false)
  %perhaps = load ptr, ptr %s
  call void @use(ptr %perhaps)
  ret void
}

; CHECK-NEXT: @escapes: @use operand 0 = %a
; CHECK-NEXT: @escapes: @use operand 0 = unknown: its slot is passed to @writes
; CHECK-NEXT: @escapes: @use operand 0 = %b
; CHECK-NEXT: @escapes: @use operand 0 = unknown: its slot's address escapes
define void @escapes(ptr %a, ptr %b, ptr %anywhere) {
  %inner = alloca ptr
  %outer = alloca ptr
  store ptr %a, ptr %inner
  call void @reads(ptr %inner)
  %read = load ptr, ptr %inner
  call void @use(ptr %read)
  call void @writes(ptr %inner)
  %written = load ptr, ptr %inner
  call void @use(ptr %written)
  store ptr %inner, ptr %outer
  %indirect = load ptr, ptr %outer
  store ptr %b, ptr %indirect
  %again = load ptr, ptr %inner
  call void @use(ptr %again)
  store ptr %outer, ptr @leak
  store ptr %a, ptr %anywhere
  %leaked = load ptr, ptr %inner
  call void @use(ptr %leaked)
  ret void
}

; CHECK-NEXT: @hidden_address: @use operand 0 = unknown: it is computed by arithmetic
define void @hidden_address(ptr %a, ptr %b, i64 %key) {
  %s = alloca ptr
  store ptr %a, ptr %s
  %bits = ptrtoint ptr %s to i64
  %locked = xor i64 %bits, %key
  %opened = xor i64 %locked, %key
  %same = inttoptr i64 %opened to ptr
  store ptr %b, ptr %same
  %v = load ptr, ptr %same
  call void @use(ptr %v)
  ret void
}

; CHECK-NEXT: @lifetime: @use operand 0 = unknown: it is undefined
define void @lifetime(ptr %a) {
  %s = alloca ptr
  store ptr %a, ptr %s
  call void @llvm.lifetime.start.p0(i64 8, ptr %s)
  %v = load ptr, ptr %s
  call void @use(ptr %v)
  ret void
}

; CHECK-NEXT: @globals: @number operand 0 = i32 20
; CHECK-NEXT: @globals: @number operand 0 = unknown: it is loaded from @weak, which is not a known constant
define void @globals() {
  %second = load i32, ptr getelementptr ({ i8, [2 x i32] }, ptr @table, i32 0, i32 1, i32 1)
  call void @number(i32 %second)
  %replaceable = load i32, ptr @weak
  call void @number(i32 %replaceable)
  ret void
}

; CHECK-NEXT: @halves: @use operand 0 = %b
; CHECK-NEXT: @halves: @use operand 0 = %a
; CHECK-NEXT: @halves: @use operand 0 = unknown: it is a part of a value, or made of several
; CHECK-NEXT: @halves: @use operand 0 = unknown: it is computed by arithmetic
define void @halves(ptr %a, ptr %b) {
  %ai = ptrtoint ptr %a to i64
  %bi = ptrtoint ptr %b to i64
  %one = insertelement <2 x i64> poison, i64 %ai, i32 0
  %two = insertelement <2 x i64> %one, i64 %bi, i32 1
  %quarters = bitcast <2 x i64> %two to <4 x i32>
  %upper = shufflevector <4 x i32> %quarters, <4 x i32> poison, <2 x i32> <i32 2, i32 3>
  %upper.bits = bitcast <2 x i32> %upper to i64
  %upper.p = inttoptr i64 %upper.bits to ptr
  call void @use(ptr %upper.p)
  %low = and i64 %ai, 4294967295
  %top = lshr i64 %ai, 32
  %high = shl i64 %top, 32
  %joined = or i64 %high, %low
  %joined.p = inttoptr i64 %joined to ptr
  call void @use(ptr %joined.p)
  %low.p = inttoptr i64 %low to ptr
  call void @use(ptr %low.p)
  %next = getelementptr i8, ptr %a, i64 1
  call void @use(ptr %next)
  ret void
}
