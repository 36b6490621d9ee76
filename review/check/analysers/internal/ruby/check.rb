# Does what `ruby -wc` does, for many files in one start. Compiling a file runs none of it, not even a BEGIN block,
# and Ruby heeds the switches of a #! line only in its main script.
#
# The argument is a file that lists their paths, each ended by a NUL. For each, this prints its warnings and then its
# error, and ends both with a NUL. Messages call every file "source", so that no path can be taken for a part of one.
require "stringio"

exit 3 unless defined?(RubyVM::InstructionSequence)

File.binread(ARGV.fetch(0)).split("\0").each do |path|
  source = File.binread(path).force_encoding(Encoding::UTF_8)
  warnings = StringIO.new("".b)
  error = ""
  begin
    $stderr = warnings
    $VERBOSE = true
    RubyVM::InstructionSequence.compile(source, "source")
  rescue SyntaxError, ArgumentError, EncodingError => e # the last two come of a bad encoding or symbol
    error = e.message
  ensure
    $VERBOSE = false
    $stderr = STDERR
  end
  [warnings.string, error].each { |text| STDOUT.write(text.b.delete("\0"), "\0") }
end
