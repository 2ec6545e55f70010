; A load is not repeated where a store may have changed its slot. The program exits with 0 if it uses the right resource.
; REQUIRES: llvm16
; RUN: %lli %s
; RUN: %opt -passes=gpu-structurize %s -o %t.bc && %lli %t.bc
%dx.types.Handle = type { ptr }
%Buffer = type { i32 }

@A = global %Buffer { i32 0 }
@B = global %Buffer { i32 1 }

define i32 @shader(i1 %enter, i1 %found) {
entry:
  %slot = alloca %Buffer
  %a = load %Buffer, ptr @A
  %b = load %Buffer, ptr @B
  store %Buffer %a, ptr %slot
  br label %loop
loop:
  br i1 %enter, label %body, label %miss
body:
  %old = load %Buffer, ptr %slot
  store %Buffer %b, ptr %slot
  br i1 %found, label %hit, label %loop
hit:
  %handle = call %dx.types.Handle @dx.op.createHandleForLib.Buffer(i32 160, %Buffer %old)
  %which = call i32 @wave(%dx.types.Handle %handle)
  br label %end
miss:
  %none = call i32 @wave(%dx.types.Handle zeroinitializer)
  br label %end
end:
  %result = phi i32 [ %which, %hit ], [ %none, %miss ]
  ret i32 %result
}

; Stand-ins, so that the module runs: a handle is the number of its resource.
define %dx.types.Handle @dx.op.createHandleForLib.Buffer(i32 %opcode, %Buffer %resource) {
  %number = extractvalue %Buffer %resource, 0
  %pointer = inttoptr i32 %number to ptr
  %handle = insertvalue %dx.types.Handle poison, ptr %pointer, 0
  ret %dx.types.Handle %handle
}

define i32 @wave(%dx.types.Handle %handle) convergent {
  %pointer = extractvalue %dx.types.Handle %handle, 0
  %number = ptrtoint ptr %pointer to i32
  ret i32 %number
}

define i32 @main() {
  %result = call i32 @shader(i1 true, i1 true)
  ret i32 %result
}
