; The ports become an array, and port 3 holds the offset of this nam's arguments among the fused program's.

;--- ports
; RUN: nam-opt --passes=connect_ports --target=cell %s | FileCheck %s
; CHECK: [[IN:%.*]] = call ptr @nam.element(i32 0, i32 4)
; CHECK: [[X:%.*]] = load i32, ptr [[IN]]
; CHECK: [[OUT:%.*]] = call ptr @nam.element(i32 0, i32 5)
; CHECK: store i32 [[X]], ptr [[OUT]]
; CHECK: call ptr @nam.element(i32 0, i32 3)
; CHECK: [[ALL:%.*]] = call ptr @nam.arguments_address()
; CHECK: [[OWN:%.*]] = getelementptr i8, ptr [[ALL]],
; CHECK: load float, ptr [[OWN]]
define void @nam.entry() {
  %x = call i32 @nam.read_port(i32 4)
  call void @nam.write_port(i32 5, i32 %x)
  %arguments = call ptr @nam.arguments_address()
  %factor = load float, ptr %arguments
  ret void
}

declare i32 @nam.read_port(i32)
declare void @nam.write_port(i32, i32)
declare ptr @nam.arguments_address()
