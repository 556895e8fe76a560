; A static that neither side writes becomes a constant. A variable that the host may write is sent.

;--- fires
; RUN: nam-opt --passes=link_sources,classify_globals,extract_nam %s | FileCheck %s
; CHECK: @limit = internal constant i32 3
; CHECK-NOT: is_sent
@limit = internal global i32 3

define void @__nam_entry_0() {
  %n = load i32, ptr @limit
  store volatile i32 %n, ptr null
  ret void
}

define void @host_code() {
  call void @use(ptr @limit)
  ret void
}

define void @use(ptr %p) {
  %n = load i32, ptr %p
  ret void
}

;--- holds_back_if_the_host_may_write
; RUN: sed 's/%n = load i32, ptr %p/store i32 4, ptr %p/' %S/fires >%S/written
; RUN: nam-opt --passes=link_sources,classify_globals,extract_nam %S/written | FileCheck %s
; RUN: sed 's/internal global/global/' %S/fires >%S/external
; RUN: nam-opt --passes=link_sources,classify_globals,extract_nam %S/external | FileCheck %s
; CHECK: @limit = internal global i32 3
; CHECK: !"symbol=limit"{{.*}} !"is_sent"

;--- fires_on_a_large_table
; It is sent once, in place of a copy in each form of each nam.
; RUN: nam-opt --passes=link_sources,classify_globals,extract_nam %s | FileCheck %s
; CHECK: !"symbol=table"{{.*}} !"is_sent", !"is_constant"
@table = constant [262144 x i8] zeroinitializer

define void @__nam_entry_0() {
  %n = load volatile i8, ptr @table
  ret void
}

;--- holds_back_if_the_hosts_table_differs
; RUN: sed 's/262144/262145/' %S/fires_on_a_large_table >%S/host
; RUN: nam-opt --passes=link_sources,classify_globals,extract_nam --host=%S/host %S/fires_on_a_large_table | FileCheck %s
; CHECK-NOT: is_sent

;--- unknown_size
; RUN: nam-opt --passes=link_sources,classify_globals,extract_nam %s | FileCheck %s
; CHECK: problem=`table` has a size that this file does not show
@table = external global [0 x i8]

define void @__nam_entry_0() {
  %n = load volatile i8, ptr @table
  ret void
}
