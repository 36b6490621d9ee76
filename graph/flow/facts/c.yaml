# C and C++.

clean_types: size_t ssize_t uint8_t uint16_t uint32_t uint64_t int32_t int64_t
wrapper_types: std struct unsigned
text_types: string_view
cleans: atoi atol strtol strlen to_string
passes: c_str data str strdup string
formats: sprintf snprintf asprintf
writes: sprintf snprintf asprintf
appends: <<

sinks:
  - {weakness: sql-injection, calls: "sqlite3_exec sqlite3_prepare_v2 mysql_query PQexec", arguments: [1]}
  - {weakness: command-injection, calls: "^system ^popen", blocks: built}
  - {weakness: command-injection, calls: std.system, blocks: built, rule: cpp/shell-from-string}

advice:
  command-injection: Run the program with execv or posix_spawn, with each value as a separate argument.
