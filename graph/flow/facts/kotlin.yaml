# What Kotlin and Ktor add to jvm.yaml.

sources: call.{parameters,queryParameters,receiveText,receiveParameters} call.request.{queryParameters,headers,header}
cleans: toInt toLong toIntOrNull toLongOrNull toDouble toBoolean
validates: toInt toLong
exits: ^error
passes: trimIndent trimMargin lowercase uppercase orEmpty
collects: listOf mutableListOf arrayOf setOf mapOf mutableMapOf
joins: joinToString
iterates: let also joinToString takeIf takeUnless
filters: takeIf takeUnless

sinks:
  - {weakness: sql-injection, calls: exec, text: SQL}
  - {weakness: markup-injection, calls: respondText, text: TAG}
  - {weakness: path-traversal, calls: respondFile}
  - {weakness: path-traversal, calls: "{File,resolve}.{readText,readBytes,writeText,writeBytes,inputStream,outputStream}", takes: receiver}
  - {weakness: open-redirect, calls: respondRedirect}
  - {weakness: request-forgery, calls: URL.readText, takes: receiver}
