# Java and Kotlin: the JDK, servlets, Spring, JAX-RS and JPA.

sources: >-
  {HttpServletRequest,ServletRequest,WebRequest,request,req}.{getParameter,getParameterValues,getParameterMap}
  {HttpServletRequest,ServletRequest,WebRequest,request,req}.{getHeader,getQueryString,getInputStream,getReader,getCookies}
handlers: GetMapping PostMapping PutMapping PatchMapping DeleteMapping RequestMapping
injected: >-
  *request *response HttpSession Model ModelMap Principal Authentication AuthenticationPrincipal BindingResult Errors
  Locale RedirectAttributes UriComponentsBuilder Pageable Value SessionAttribute RequestAttribute *user ServerWebExchange
bound_parameters: >-
  RequestParam PathVariable RequestBody RequestHeader CookieValue RequestPart QueryParam PathParam FormParam HeaderParam
constraint: "@(\\w+:)?Pattern"

text_types: StringBuilder StringBuffer byte URI URL
cleans: parseInt parseLong parseDouble parseBoolean {Integer,Long}.valueOf fromString URLEncoder.encode Encode.* name
escapes:
  - {for: [markup-injection], calls: "htmlEscape escapeHtml escapeHtml4 Encode.forHtml"}
  - {for: [path-traversal], calls: "FilenameUtils.{getName,getExtension} getFileName File.getName"}
validates: parseInt parseLong fromString

passes: >-
  String.valueOf ^String getBytes toURL toURI toUri toFile toPath toAbsolutePath orElse stream toList collect URL URI
  URI.create ByteArrayInputStream BufferedInputStream InputStreamReader StringReader cleanPath
decodes: URLDecoder.decode getDecoder.decode
formats: formatted
collects: ArrayList LinkedList HashMap List.of Set.of Map.of Arrays.asList
joins: StringBuilder StringBuffer File Paths.get Path.of resolve
reads: getOrDefault

sinks:
  - weakness: sql-injection
    calls: >-
      executeQuery executeUpdate prepareStatement prepareCall createQuery createNativeQuery createSQLQuery addBatch
      {*jdbc*,Statement,createStatement}.{execute,query,update,batchUpdate,sql} queryFor* rawQuery execSQL
  - {weakness: command-injection, calls: "{getRuntime,Runtime}.exec", blocks: built}
  - {weakness: command-injection, calls: "{getRuntime,Runtime}.exec ProcessBuilder command", takes: program, blocks: built}

  - {weakness: markup-injection, calls: "{getWriter,PrintWriter,out}.{print,println,write} ResponseEntity.ok body ^return", except: System.out.*, text: TAG}
  - {weakness: code-injection, calls: "parseExpression {ScriptEngine,*engine}.eval GroovyShell.evaluate Class.forName"}

  - weakness: path-traversal
    calls: >-
      FileInputStream FileOutputStream FileReader FileWriter FileSystemResource UrlResource PathResource {MultipartFile,*file*}.transferTo
      Files.{readAllBytes,readString,readAllLines,lines,newInputStream,newOutputStream,write,writeString,delete,deleteIfExists}
  - {weakness: path-traversal, calls: "Files.{copy,move}", arguments: [1]}
  - {weakness: path-traversal, calls: File.delete, takes: receiver}

  - {weakness: open-redirect, calls: "sendRedirect RedirectView"}
  - {weakness: open-redirect, calls: "^return ModelAndView", text: "^redirect:"}
  - weakness: request-forgery
    calls: "*resttemplate.{getForObject,getForEntity,postForObject,postForEntity,exchange} uri HttpRequest.newBuilder Jsoup.connect HttpGet HttpPost"
  - {weakness: request-forgery, calls: "openStream openConnection", takes: receiver}
  - {weakness: unsafe-deserialisation, calls: "ObjectInputStream XMLDecoder SerializationUtils.deserialize XStream.fromXML"}

advice:
  sql-injection: Use a prepared statement, and bind the value. Pick a column's name from a fixed list.
  command-injection: Use ProcessBuilder with each value as a separate argument, and no shell.
