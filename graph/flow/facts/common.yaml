# What holds in every language, mostly by the names that people give to things. facts.go says what each key means,
# and route.go how a pattern is written.

text_types: str string String CharSequence char Text bytes any Any object Object unknown interface
clean_types: >-
  int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 Int Integer long Long short Short float Float float32
  float64 double Double decimal Decimal BigDecimal BigInteger number bigint bool Bool boolean Boolean UUID Uuid Guid
  date datetime Date DateTime DateOnly LocalDate LocalDateTime Instant Time Duration
wrapper_types: >-
  var val auto const Optional Option Nullable None null undefined list List Set set Sequence Iterable Collection array
  Array ReadonlyArray IEnumerable IList dict Dict Map map Dictionary Record Promise Union Annotated mixed

cleans: >-
  *escape* *quote* *saniti{s,z}e* *purify* *placeholder* *slugify* tosafe* clean* *hash* *digest*
  md5 sha1 sha256 *encrypt* uuid* UUID len size count length indexOf index abs min max round floor ceil strftime isoformat
clean_fields: length Length Count

tests: >-
  is* has* safe* *valid* *allowed* *match* test includes contains Contains containsKey ContainsKey startswith startsWith
  StartsWith endswith endsWith EndsWith equals Equals equalsIgnoreCase any all some every -
searches: includes contains Contains startswith startsWith StartsWith endswith endsWith EndsWith
address_checks: >-
  hostname host Host Hostname getHost netloc scheme Scheme protocol parent parents getParent suffix origin relative_to is_relative_to IsLocal
  IsAbs isAbsolute IsAbsoluteUri IsLocalUrl url_has_allowed_host_and_scheme commonpath
plain_texts: text name title username email comment bio subject first_name last_name firstName lastName display_name displayName
trivial: >-
  *permission* *authori{s,z}* *empty* *blank* *whitespace* *exist* isinstance isset isArray is_array is_string is_null isNull *nonnull *notnull* isPresent
  isfile is_file isdir is_dir isFile isRegularFile isReadable is_readable isDirectory hasText hasLength hasattr hasOwnProperty
  *printable* isascii isAscii is_ascii ascii_only? islower isupper istitle isLowercase isUppercase isLength isByteLength ctype_print
  ctype_graph valid_encoding? mb_check_encoding utf8.Valid utf8.ValidString isWellFormed IsNormalized isNormalized
validates: "*validate* assert* ensure* verify* check* require* guard* *_check reject_* abort_if abort_unless"
validators: (?i)valid|schema|celebrate|saniti[sz]|\.(isIn|isInt|isUUID|isAlpha\w*|matches)\(
other_validators: (?i)forgery|csrf|token|jwt|auth|session|api_?key|swagger|openapi|extend_schema
exits: ^exit ^abort ^die ^panic ^raise ^fail

passes: >-
  trim Trim strip lstrip rstrip trimStart trimEnd lower upper toLowerCase toUpperCase ToLower ToUpper toString ToString
  concat split Split substring Substring substr slice normalize relative relpath relativize GetRelativePath filter sort reverse
cuts: split rsplit Split substring Substring substr slice explode rpartition substringAfterLast
replaces: replace Replace replaceAll ReplaceAll
getters: get* find* load* fetch*
formats: format Format
appends: append Append push add Add addAll AddRange extend
joins: join Join
reads: get
iterates: map forEach filter flatMap find some every then
maps: map flatMap
filters: filter find

sinks:
  # A whole statement is meant to be run, even if it is returned or handed to a function that the facts do not know.
  - weakness: sql-injection
    calls: "*"
    takes: all
    is_guess: true
    text: STATEMENT
    except: >-
      *log* *log*.* console.* *print* *error* *exception* *warn* *debug* *info* *trace* puts echo *assert* expect raise
      *format* *append* push add join concat write* %

advice:
  sql-injection: Use a placeholder, and pass the value as a parameter. Pick a column's name from a fixed list.
  command-injection: Run the program directly, with each value as a separate argument and no shell.
  markup-injection: Escape it, or render it through a template that does.
  code-injection: Parse it as data, or look it up in a table of what is allowed.
  template-injection: Keep the template constant, and pass the value to it as a variable.
  path-traversal: Keep only its base name, or resolve the path and check that it stays in the folder.
  open-redirect: Allow only a path on this site, or a host from a fixed list.
  request-forgery: Check its host against a list of those allowed.
  unsafe-deserialisation: Use a format that holds only data, such as JSON.
  mass-assignment: Copy only the fields that a client may set.
