# Python's library, Django and its REST framework, Flask, FastAPI and SQLAlchemy.

sources: >-
  request.{args,values,cookies,headers,files,query_string,get_data,view_args}
  request.{GET,COOKIES,META,body,query_params,path_params,stream,match_info} request.FILES.*.read
bodies: request.{form,json,get_json,data,POST}
handlers: "*.{route,get,post,put,patch,delete,api_route,websocket}"
injected: >-
  Depends Security Request Response WebSocket BackgroundTasks *session* *dep current* *user db request patch mock*
bound_parameters: Query Body Form Header Cookie
body_types: dict Dict
constraint: \b(pattern|regex|enum)\s*=

text_types: HttpUrl AnyUrl AnyHttpUrl EmailStr constr
wrapper_types: Query Path Body Form Header Cookie File
clean_types: UUID4 PositiveInt conint timedelta
cleans: >-
  ^int ^float ^bool ^range ^enumerate Decimal date datetime fromisoformat strptime literal_eval urlencode reverse url_for
  Identifier Literal render render_to_string render_template jsonify format_html
escapes:
  - {for: [markup-injection], calls: "html.escape markupsafe.escape flask.escape conditional_escape bleach.clean"}
  - {for: [command-injection], calls: "shlex.{quote,join} pipes.quote"}
  - {for: [path-traversal], calls: "basename secure_filename safe_join get_valid_filename"}
clean_fields: Path.{name,stem,suffix} PurePath.{name,stem,suffix} splitext.*
tests: url_has_allowed_host_and_scheme re.search commonpath commonprefix
trivial: ^len ^type ^callable
validates: ^int ^float UUID relative_to get_object_or_404
field_validators: validator field_validator model_validator
exits: abort sys.exit

passes: >-
  ^str ^bytes ^sorted ^list ^tuple ^set title capitalize decode dedent urlparse url_parse urlsplit urljoin abspath realpath
  normpath expanduser resolve text BytesIO StringIO Request
decodes: json.loads unquote unquote_plus unescape b64decode urlsafe_b64decode fromhex decompress ^dict dict to_dict copy items
replaces: re.sub
getters: encode items keys values pop read
formats: "%"
joins: / Path PurePath joinpath
maps: ^map
reads: pop getlist

sinks:
  - weakness: sql-injection
    calls: >-
      *cur*.{execute,executemany,executescript} *conn*.{execute,executescript,fetch,fetchrow,fetchval}
      {db,session,engine,database}.execute exec_driver_sql objects.raw RawSQL sqlalchemy.text sqlalchemy.sql.text db.text
      literal_column read_sql read_sql_query
    keys: [sql, query, statement]
    arguments: [0]
  - {weakness: sql-injection, calls: "execute executemany raw text query fetch_all fetch_one fetch fetchrow", text: SQL}
  - {weakness: sql-injection, calls: extra, keys: [where, order_by, tables], takes: first_of_list}

  - weakness: command-injection
    calls: os.{system,popen} subprocess.{getoutput,getstatusoutput} create_subprocess_shell exec_command
    blocks: built
  - weakness: command-injection
    calls: subprocess.{run,call,check_call,check_output,Popen}
    if: shell
    arguments: [0]
    keys: [args]
    blocks: built
  - weakness: command-injection
    calls: subprocess.{run,call,check_call,check_output,Popen} create_subprocess_exec
    takes: program
    blocks: built

  - {weakness: markup-injection, calls: "mark_safe Markup SafeString format_html", advises: built}
  - weakness: markup-injection
    calls: HttpResponse HttpResponseNotFound HttpResponseBadRequest HTMLResponse make_response Response ^return
    arguments: [0]
    keys: [content]
    text: TAG
    unless: text/plain|application/
  - {weakness: markup-injection, calls: "HttpResponse HttpResponseNotFound HttpResponseBadRequest", text: BUILT, unless: content_type}
  - {weakness: template-injection, calls: "render_template_string from_string jinja2.Template template.Template"}
  - {weakness: code-injection, calls: "^eval ^exec", advises: parameter, advice_rule: python/eval}
  - {weakness: code-injection, calls: "^__import__ import_module"}

  - weakness: path-traversal
    calls: >-
      ^open {io,codecs,aiofiles}.open send_file send_from_directory FileResponse files.*.save *file*.save *upload*.save
      os.{remove,unlink,rmdir,listdir,scandir,makedirs,mkdir} shutil.rmtree
  - {weakness: path-traversal, calls: "os.{rename,replace} shutil.{copy,copy2,copyfile,copytree,move}", arguments: [0, 1]}
  - {weakness: path-traversal, calls: "read_text read_bytes write_text write_bytes unlink iterdir /.open", takes: receiver}

  - weakness: open-redirect
    calls: redirect HttpResponseRedirect HttpResponsePermanentRedirect RedirectResponse
    arguments: [0]
    keys: [url]
  - weakness: request-forgery
    calls: >-
      {requests,httpx,Session,Client,AsyncClient,ClientSession}.{get,post,put,patch,delete,head} urlopen urlretrieve
    arguments: [0]
    keys: [url]
  - {weakness: request-forgery, calls: "{requests,httpx}.request", arguments: [1], keys: [url]}

  - weakness: unsafe-deserialisation
    calls: "{pickle,cPickle,dill,marshal}.{load,loads} jsonpickle.decode read_pickle"
    advises: parameter
    advice_rule: python/pickle-input
  - weakness: unsafe-deserialisation
    calls: yaml.{load,load_all,unsafe_load,unsafe_load_all}
    except: ruamel.yaml.* YAML.*
    unless: Safe|BaseLoader|FullLoader|[=,] *[a-z_]+\)
    blocks: variable
  - {weakness: mass-assignment, calls: "objects.{create,create_user} filter.update __dict__.update ^User ^Account", takes: all}
  - {weakness: mass-assignment, calls: ^setattr, arguments: [1]}

advice:
  command-injection: Pass a list of arguments to subprocess.run, without shell=True.
  markup-injection: Render it through a template, or pass it through html.escape or format_html.
  code-injection: Parse it with ast.literal_eval or json.loads.
  unsafe-deserialisation: Use json.loads or yaml.safe_load.
