# Go's library, gin, echo, fiber, chi, gorilla, sqlx, pgx and GORM.

free_names_are_constant: true
last_result_is_status: true

sources: >-
  Request.URL.{Query,RawQuery} Request.{FormValue,PostFormValue,PathValue,Form,PostForm,Header,Cookie,Body,FormFile}
  Context.{Query,DefaultQuery,GetQuery,QueryArray,Param,PostForm,DefaultPostForm,GetPostForm,GetHeader,Cookie}
  Context.{QueryParam,QueryParams,FormValue} Context.{Bind,BindJSON,BindQuery} Context.shouldbind*
  Ctx.{Query,Params,FormValue,BodyParser,QueryParser} chi.URLParam mux.Vars
fills: Decode Unmarshal Bind BindJSON BindQuery shouldbind* BodyParser QueryParser
constraint: (binding|validate):"[^"]*\b(oneof|alpha|alphanum|numeric|uuid|ip|hostname|fqdn)

text_types: byte
cleans: strconv.* Itoa Time.Format Now.Format json.Marshal
escapes:
  - {for: [markup-injection], calls: "html.EscapeString template.HTMLEscapeString"}
  - {for: [path-traversal], calls: "{filepath,path}.{Base,Ext} SecureJoin Filename"}
clean_fields: Size
tests: EqualFold filepath.Rel
trivial: ^len
searches: HasPrefix HasSuffix
validates: strconv.{Atoi,ParseInt,ParseUint,ParseFloat} uuid.{Parse,MustParse} time.Parse
exits: log.{Fatal,Fatalf} os.Exit

passes: >-
  ^string strings.{TrimSpace,TrimPrefix,TrimSuffix,TrimLeft,TrimRight,Fields,NewReader,Cut,SplitN} String Bytes
  {filepath,path}.{Clean,Abs,FromSlash} url.{Parse,ParseRequestURI} bytes.NewReader
decodes: url.{QueryUnescape,PathUnescape} io.ReadAll NewDecoder DecodeString
formats: Sprintf Fprintf
writes: Fprintf
appends: WriteString
collects: ^append ^make
joins: Sprint
reads: Get

sinks:
  - weakness: sql-injection
    calls: >-
      {DB,Tx,Conn,Pool,*db,*tx,*pool}.{Query,QueryRow,Exec,Prepare,Queryx,QueryRowx,MustExec,Raw}
      {DB,Tx,Conn,*db,*tx}.{QueryContext,QueryRowContext,ExecContext,PrepareContext,QueryxContext}
    takes: after_context
  - weakness: sql-injection
    calls: Query QueryRow Exec Raw QueryContext QueryRowContext ExecContext
    takes: after_context
    text: SQL
  - {weakness: sql-injection, calls: "Select Get SelectContext GetContext", takes: after_context, arguments: [1], text: SQL}
  - {weakness: sql-injection, calls: "Where Or Having Joins Order Group", text: BUILT}
  - {weakness: sql-injection, calls: "{DB,*db,Where,Model,Table,Limit,Offset,Preload,WithContext}.{Order,Group}"}

  - {weakness: command-injection, calls: "exec.{Command,CommandContext}", takes: program, blocks: built}

  - {weakness: markup-injection, calls: "template.{HTML,JS,HTMLAttr}"}
  - {weakness: markup-injection, calls: "ResponseWriter.Write Writer.{Write,WriteString}", text: TAG}
  - {weakness: markup-injection, calls: "io.WriteString fmt.{Fprint,Fprintln} Context.{HTML,Data}", arguments: [1, 2], text: TAG}
  - {weakness: template-injection, calls: "template.New.Parse template.New.Funcs.Parse"}

  - weakness: path-traversal
    calls: >-
      {os,ioutil}.{Open,OpenFile,Create,ReadFile,WriteFile,ReadDir,Remove,RemoveAll,Mkdir,MkdirAll}
      Context.{File,FileAttachment,Attachment} Ctx.{SendFile,Download}
  - {weakness: path-traversal, calls: "os.Rename Context.SaveUploadedFile", arguments: [1]}
  - {weakness: path-traversal, calls: http.ServeFile, arguments: [2]}

  - {weakness: open-redirect, calls: http.Redirect, arguments: [2]}
  - {weakness: open-redirect, calls: "Context.Redirect Ctx.Redirect", arguments: [0, 1]}
  - {weakness: request-forgery, calls: "{http,Client,DefaultClient,*httpclient,client}.{Get,Post,Head,PostForm}"}
  - {weakness: request-forgery, calls: http.NewRequest, arguments: [1]}
  - {weakness: request-forgery, calls: http.NewRequestWithContext, arguments: [2]}

advice:
  markup-injection: Render it with html/template, or pass it through html.EscapeString.
  path-traversal: Open it through os.Root, or refuse it unless filepath.IsLocal holds.
