# JavaScript and TypeScript: Node, the browser, Express, Koa, Fastify, NestJS, Next.js and React.

sources: >-
  {req,request,ctx}.{query,params,cookies,headers} {req,request}.{get,header,param,text} c.req.{query,param}
  req.file.originalname req.files.*.{name,data,originalname} searchParams.{get,getAll} useSearchParams useRouter.query location.{hash,search}
  searchParams.* context.{query,params} formData.get
bodies: "{req,request}.{body,json,formData} ^formData"
trusted: searchParams.{set,append,delete,toString,has}
handler_names: GET POST PUT PATCH DELETE
injected: req request Request NextRequest res
bound_parameters: Query Param Body Headers
constraint: Parse(Int|Float|Bool|UUID|Enum)Pipe|@(IsIn|IsEnum|IsUUID|IsAlpha\w*|Matches)\(

cleans: >-
  Number parseInt parseFloat Boolean BigInt Date toFixed toISOString toLocale* getTime Math.* stringify esc
  encodeURIComponent encodeURI URLSearchParams.toString ^t
escapes:
  - {for: [markup-injection], calls: "escapeHtml DOMPurify.sanitize sanitizeHtml xss url.origin {_,lodash,validator}.escape"}
  - {for: [path-traversal], calls: "basename extname"}
tests: Object.hasOwn
validates: "*schema*.{parse,parseAsync} safeParse safeParseAsync"
exits: notFound navigation.redirect ctx.throw

passes: ^String Buffer.from URL resolve marked marked.parse Array.from Object.{keys,values,entries} raw
decodes: JSON.parse decodeURIComponent decodeURI unescape atob URLSearchParams Object.fromEntries
appends: unshift
counts: push unshift
wraps: promisify
reads: at
clean_fields: locals

sinks:
  - weakness: sql-injection
    calls: >-
      {db,pool,conn,connection,sequelize,knex,dataSource,queryRunner}.{query,execute,raw,prepare}
      $queryRawUnsafe $executeRawUnsafe whereRaw orWhereRaw havingRaw orderByRaw joinRaw groupByRaw
      {sequelize,Sequelize}.literal {sql,Prisma}.{raw,unsafe}
  - {weakness: sql-injection, calls: "{client,manager}.{query,execute}", text: BUILT}
  - {weakness: sql-injection, calls: "query execute exec run all get prepare raw one many any none", text: SQL, keys: [text, sql], arguments: [0]}
  - {weakness: sql-injection, calls: "where andWhere orWhere having", text: BUILT}

  - weakness: command-injection
    calls: child_process.{exec,execSync} ^exec ^execSync ^execAsync shelljs.exec execaCommand
    blocks: built
  - {weakness: command-injection, calls: "spawn spawnSync execFile execFileSync", if: shell, blocks: built}
  - {weakness: command-injection, calls: "spawn spawnSync execFile execFileSync", takes: program, blocks: built}

  - weakness: markup-injection
    calls: "{res,response,reply}.{send,write,end} {res,reply}.*.{send,end} Response NextResponse ctx.body= c.html"
    text: TAG
  # Express sends any string as HTML.
  - {weakness: markup-injection, calls: "res.send res.status.send", text: BUILT}
  - {weakness: markup-injection, calls: "innerHTML= outerHTML= document.{write,writeln} $.html", text: TAG, blocks: built}
  - {weakness: markup-injection, calls: insertAdjacentHTML, arguments: [1], text: TAG, blocks: built}
  - weakness: markup-injection
    calls: innerHTML= outerHTML= document.{write,writeln} $.html bypassSecurityTrustHtml
    advises: parameter
    advice_rule: javascript/markup-from-variable
  - {weakness: markup-injection, calls: insertAdjacentHTML, arguments: [1], advises: parameter, advice_rule: javascript/markup-from-variable}
  - {weakness: markup-injection, calls: jsx.dangerouslySetInnerHTML, keys: [__html], advises: parameter, advice_rule: javascript/unsanitised-html}
  - {weakness: template-injection, calls: "{ejs,pug,handlebars,Handlebars}.{render,compile} nunjucks.renderString"}
  - {weakness: code-injection, calls: ^eval, advises: parameter, advice_rule: javascript/eval}
  - {weakness: code-injection, calls: "^Function vm.{runInNewContext,runInThisContext,runInContext,Script}", takes: all}

  - weakness: path-traversal
    calls: >-
      {fs,promises,fs-extra}.{readFile,readFileSync,writeFile,writeFileSync,appendFile,appendFileSync,unlink,unlinkSync}
      {fs,promises,fs-extra}.{rm,rmSync,readdir,readdirSync,open,createReadStream,createWriteStream}
  - {weakness: path-traversal, calls: "{fs,promises,fs-extra}.{rename,renameSync,copyFile,copyFileSync}", arguments: [0, 1]}
  - {weakness: path-traversal, calls: "res.{sendFile,download}", unless: \broot\b}

  - weakness: open-redirect
    calls: >-
      {res,response,reply,ctx,c,Response,NextResponse,navigation}.redirect res.*.redirect
      location.href= window.location= location.{assign,replace}
    takes: all
  - weakness: request-forgery
    calls: ^fetch ^node-fetch ^axios ^got {axios,got,superagent,needle}.{get,post,put,patch,delete,head} {http,https}.{get,request} page.goto
    arguments: [0]
    keys: [url]

  - {weakness: unsafe-deserialisation, calls: node-serialize.unserialize}
  - weakness: mass-assignment
    calls: "{User,user,*usermodel,Account,account}.{create,update,updateOne,findByIdAndUpdate,findOneAndUpdate,set} ^User"
    arguments: [0, 1]
    keys: [data, $set]
    unless: '\bfields\s*:'
  - {weakness: mass-assignment, calls: Object.assign, arguments: [1], unless: 'assign\(\s*\{'}
  - weakness: mass-assignment
    calls: create update updateOne findByIdAndUpdate findOneAndUpdate
    arguments: [0, 1]
    keys: [data, $set]
    unless: '\bfields\s*:'
    blocks: never
    advises: request

advice:
  command-injection: Use execFile or spawn, with each value as a separate argument and no shell.
  markup-injection: Escape or sanitise it, or set it as text.
  code-injection: Parse it with JSON.parse, or look it up in a table of what is allowed.
