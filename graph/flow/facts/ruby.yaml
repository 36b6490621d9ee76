# Ruby, Rails and Sinatra.

bare_calls: true
implicit_returns: true
iterates_pairs: true

sources: ^params ^cookies request.{params,parameters,query_parameters,headers,body,raw_post,cookies}
bodies: permit! to_unsafe_h to_unsafe_hash
trusted: cookies.{signed,encrypted} {slice,permit,extract!}.{permit!,to_unsafe_h,to_unsafe_hash}

cleans: >-
  to_i to_f to_d to_date to_time Integer Float Date.parse parameterize presence_in url_from *_path *_url to_sql to_json
  ^t I18n.t render content_tag link_to tag.* simple_format strip_tags tempfile path
escapes:
  - {for: [markup-injection], calls: "^h html_escape CGI.escapeHTML ^sanitize"}
  - {for: [command-injection], calls: "shellescape shelljoin Shellwords.escape"}
  - {for: [path-traversal], calls: "File.{basename,extname}"}
tests: =~ !~ include? in? key? exclude? start_with? end_with? any? all? none? member? respond_to?
searches: include? start_with? end_with?
trivial: present? nil? is_a? file?
validates: Integer
callbacks: before_action
exits: ^halt

passes: >-
  to_s to_sym downcase upcase squish chomp freeze presence dup compact uniq flatten strip_heredoc URI URI.parse
  File.expand_path Pathname.new Array
decodes: JSON.parse decode64 urlsafe_decode64 strict_decode64 unescape
replaces: gsub delete tr
formats: "% sprintf"
appends: << concat
reads: fetch dig
iterates: each each_with_index each_pair select reject collect flat_map any? all?
maps: collect flat_map
filters: select reject

sinks:
  - weakness: sql-injection
    calls: where not rewhere having joins group select from order reorder find_by update_all delete_by destroy_by pluck lock
    takes: first_of_list
    text: BUILT
  - weakness: sql-injection
    calls: find_by_sql count_by_sql Arel.sql connection.{execute,exec_query,select_all,select_rows,select_one,select_value,select_values}
    takes: first_of_list

  - weakness: command-injection
    calls: "^` ^system ^exec ^spawn Kernel.{system,exec,spawn} IO.popen Open3.{capture2,capture2e,capture3,popen2,popen3}"
    blocks: built
  - {weakness: command-injection, calls: "^system ^exec ^spawn IO.popen Open3.*", takes: program, blocks: built}

  - {weakness: markup-injection, calls: "^raw safe_concat", advises: stored}
  - {weakness: markup-injection, calls: html_safe, takes: receiver, advises: stored}
  - {weakness: template-injection, calls: ^render, keys: [inline]}
  - {weakness: template-injection, calls: ERB.new}
  - {weakness: code-injection, calls: "^eval instance_eval class_eval"}
  - {weakness: code-injection, calls: "^send public_send __send__", text: ^\x00$}
  - {weakness: code-injection, calls: send, text: ^\x00$, blocks: never, advises: request}
  # The class is often checked after it has been looked up.
  - {weakness: code-injection, calls: "constantize safe_constantize", takes: receiver, blocks: never, advises: request}
  - {weakness: code-injection, calls: const_get, blocks: never, advises: request}

  - weakness: path-traversal
    calls: ^send_file {File,IO}.{read,binread,readlines,open,new,write,binwrite,delete,unlink} FileUtils.{rm,rm_f,rm_rf,mkdir_p}
  - {weakness: path-traversal, calls: "FileUtils.{cp,mv}", arguments: [0, 1]}
  - {weakness: path-traversal, calls: ^render, keys: [file]}

  # Since Rails 7, a new application refuses another host unless the call allows it.
  - {weakness: open-redirect, calls: ^redirect_to, if: allow_other_host}
  - {weakness: open-redirect, calls: ^redirect_to, unless: allow_other_host, blocks: never, advises: request}
  - {weakness: open-redirect, calls: ^redirect}
  - {weakness: request-forgery, calls: "URI.open ^open {HTTP,HTTParty,Faraday,RestClient}.{get,get_response,post,post_form}"}
  - {weakness: unsafe-deserialisation, calls: "Marshal.{load,restore} {YAML,Psych}.unsafe_load Oj.load"}
  - {weakness: mass-assignment, calls: "new create create! update update! update_attributes update_columns assign_attributes"}

advice:
  sql-injection: "Pass the value apart from the text, as in where(\"name = ?\", name) or where(name: name)."
  markup-injection: Leave it to be escaped, or pass it through sanitize.
  mass-assignment: Name the fields with permit.
