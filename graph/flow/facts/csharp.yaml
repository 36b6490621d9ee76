# .NET, ASP.NET Core, Entity Framework and Dapper.

sources: Request.{Query,Form,Headers,Cookies,Body,QueryString,Params,RouteValues} HttpRequest.{Query,Form,Headers,Cookies,Body}
handlers: HttpGet HttpPost HttpPut HttpPatch HttpDelete Route
handler_names: onget* onpost*
mappings: MapGet MapPost MapPut MapPatch MapDelete
injected: FromServices CancellationToken HttpContext HttpRequest ClaimsPrincipal *context *db *service *repository *connection *factory
bound_parameters: FromQuery FromRoute FromBody FromForm FromHeader BindProperty
constraint: RegularExpression|AllowedValues

text_types: StringBuilder byte Uri
cleans: "{int,long,Guid,DateTime,decimal,Enum}.Parse Convert.{ToInt32,ToInt64} UrlEncode nameof Url.*"
escapes:
  - {for: [markup-injection], calls: "HtmlEncode HtmlEncoder.Default.Encode"}
  - {for: [path-traversal], calls: "Path.{GetFileName,GetExtension,GetFileNameWithoutExtension}"}
tests: TryParse TryGetValue IsLocalUrl Any All
validates: "{int,long,Guid}.Parse throwif*"

passes: ToLowerInvariant ToUpperInvariant Path.GetFullPath Uri MemoryStream FirstOrDefault ToList ToArray
decodes: UrlDecode UnescapeDataString FromBase64String
appends: AppendLine
collects: List Dictionary HashSet
joins: StringBuilder Path.Combine Concat
reads: GetValueOrDefault
iterates: Select Where Any All ForEach
maps: Select
filters: Where

binds: FromSql *interpolated* ExecuteSql ExecuteSqlAsync SqlQuery
sinks:
  - weakness: sql-injection
    calls: >-
      FromSqlRaw SqlQueryRaw ExecuteSqlRaw ExecuteSqlRawAsync SqlCommand SqlDataAdapter NpgsqlCommand MySqlCommand
      SqliteCommand CommandText=
    arguments: [0]
    keys: [CommandText]
  - {weakness: sql-injection, calls: "query* Execute ExecuteAsync executescalar*", text: SQL}

  - {weakness: command-injection, calls: "Process.Start ProcessStartInfo", takes: program, blocks: built}
  - {weakness: markup-injection, calls: "Html.Raw HtmlString MarkupString"}
  - {weakness: markup-injection, calls: "Content Response.{Write,WriteAsync}", text: TAG}
  - {weakness: code-injection, calls: "CSharpScript.{EvaluateAsync,RunAsync}"}

  - weakness: path-traversal
    calls: >-
      File.{read*,write*,append*,open*} File.{Create,Delete} Directory.{Delete,GetFiles} FileStream StreamWriter PhysicalFile
  - {weakness: path-traversal, calls: "File.{Copy,Move}", arguments: [0, 1]}
  - {weakness: open-redirect, calls: "Redirect RedirectPermanent"}
  - weakness: request-forgery
    calls: >-
      {*httpclient,client,http,CreateClient}.{GetAsync,GetStringAsync,GetStreamAsync,GetByteArrayAsync,PostAsync,PostAsJsonAsync,DownloadString}
      WebRequest.Create
  - {weakness: unsafe-deserialisation, calls: "{BinaryFormatter,LosFormatter,NetDataContractSerializer}.Deserialize"}

advice:
  open-redirect: Use LocalRedirect, or check it with Url.IsLocalUrl.
