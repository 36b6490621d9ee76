# PHP, Laravel and Symfony.

sources: ^$_GET ^$_COOKIE ^$_FILES.*.name ^request Request.* ^request.* getClientOriginalName file_get_contents.php://input
bodies: ^$_POST ^$_REQUEST {Request,request}.{all,except}
trusted: >-
  {Request,request}.{user,ip,session,method,route,url,fullurl*,path,root,attributes,integer,boolean,float,date,enum,file}
  {Request,request}.{has*,is*,filled,missing,ajax,wantsJson,expectsJson,getHost,getLocale,getUri,getRequestUri,getPathInfo,getSession}
rule_sets: validate Validator.make
constraint: \b(in:|integer|numeric|uuid|ulid|boolean|date|alpha|regex|exists:|digits|ip\b)

cleans: >-
  intval floatval absint strlen urlencode rawurlencode http_build_query json_encode number_format ^date ^route ^view
  ^__ ^trans ^config strip_tags filter_var array_fill str_repeat getInt Str.slug getRealPath getPathname path store storeAs extension
escapes:
  - {for: [markup-injection], calls: "htmlspecialchars htmlentities ^e esc_html esc_attr"}
  - {for: [command-injection], calls: "escapeshellarg escapeshellcmd"}
  - {for: [path-traversal], calls: "basename pathinfo"}
  - {for: [sql-injection], calls: "addslashes *real_escape_string"}
tests: in_array array_key_exists ctype_* str_starts_with str_ends_with str_contains strpos filter_var
validates: settype
searches: str_starts_with str_ends_with str_contains

passes: >-
  *strtolower *strtoupper mb_substr ucfirst ucwords Str.{lower,upper,limit} ltrim rtrim explode realpath parse_url stripslashes strval array_values array_keys
  array_filter storage_path public_path base_path resource_path
decodes: json_decode urldecode rawurldecode base64_decode
breaks_lines: nl2br
replaces: str_replace preg_replace
getters: input query validated
formats: sprintf vsprintf
maps: array_map
collects: array_merge
joins: implode
reads: input query

sinks:
  - weakness: sql-injection
    calls: >-
      DB.{raw,select,selectOne,statement,unprepared,insert,update,delete} whereRaw orWhereRaw havingRaw orderByRaw selectRaw
      groupByRaw fromRaw {PDO,*pdo,mysqli,*db,*conn*}.{query,exec,prepare} mysql_query executeQuery createQuery
  - {weakness: sql-injection, calls: "mysqli_query mysqli_prepare pg_query", arguments: [1]}
  - {weakness: sql-injection, calls: "query exec prepare get_results", text: SQL}

  - weakness: command-injection
    calls: "^` ^exec ^shell_exec ^system ^passthru ^popen ^proc_open Process.{run,start,fromShellCommandline}"
    blocks: built
  - {weakness: markup-injection, calls: "^echo HtmlString"}
  - {weakness: markup-injection, calls: "^response Response ^return", text: TAG}
  # Blade's {!! !!}, as template.go writes it.
  - {weakness: markup-injection, calls: ^unescaped, advises: stored}
  - {weakness: template-injection, calls: "Blade.render createTemplate"}
  - {weakness: code-injection, calls: "^eval ^call_user_func ^call_user_func_array"}

  - weakness: path-traversal
    calls: >-
      ^include ^file_get_contents ^file_put_contents ^fopen ^readfile ^file ^unlink ^rmdir ^scandir
      response.{download,file} File.{get,put,delete}
  - {weakness: path-traversal, calls: "^move_uploaded_file ^copy ^rename", arguments: [1]}
  - {weakness: open-redirect, calls: "^redirect {redirect,Redirect}.{to,away} RedirectResponse this.redirect"}
  - {weakness: open-redirect, calls: ^header, text: "(?i)^location:"}
  - {weakness: request-forgery, calls: "Http.{get,post,put,head} Http.*.{get,post} Client.{get,post} ^curl_init"}
  - {weakness: unsafe-deserialisation, calls: ^unserialize, unless: allowed_classes}
  - {weakness: mass-assignment, calls: "forceFill forceCreate ^extract table.{insert,update} table.*.update"}
  # These are safe if the model lists its fillable fields, which is in another file.
  - {weakness: mass-assignment, calls: "create update fill", blocks: never, advises: request}

advice:
  markup-injection: Print it with Blade's {{ }}, or pass it through htmlspecialchars.
  command-injection: Pass each value through escapeshellarg, or run the program with a list of arguments.
  mass-assignment: Pass only the validated fields, as from validated() or only().
