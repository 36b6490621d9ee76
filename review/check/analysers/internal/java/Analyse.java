import com.sun.source.tree.*;
import com.sun.source.util.*;
import com.sun.tools.javac.api.ClientCodeWrapper.DiagnosticSourceUnwrapper;
import com.sun.tools.javac.api.JavacTaskImpl;
import com.sun.tools.javac.code.Symbol.ClassSymbol;
import com.sun.tools.javac.tree.JCTree;
import com.sun.tools.javac.tree.TreeInfo;
import com.sun.tools.javac.util.JCDiagnostic;
import com.sun.tools.javac.util.JCDiagnostic.DiagnosticFlag;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.regex.Pattern;
import java.util.stream.*;
import javax.lang.model.element.*;
import javax.lang.model.type.*;
import javax.lang.model.util.ElementFilter;
import javax.tools.*;

/**
 * Has javac analyse some sources with no class path, and prints the errors that no missing class can explain.
 *
 * <p>javac's messages do not say whether a class has a supertype that is missing, or where the type of an expression
 * came from. Its trees do, which is why this program runs it. It must compile on Java 11, and as one file.
 * compile.go describes what it reads and prints.
 */
public class Analyse {
  private static final List<String> OPTIONS = List.of(
      "-proc:none", "-implicit:none", "-nowarn", "-Xdiags:verbose", "-Xmaxerrs", "1000000",
      // Otherwise the first import of a missing package ends the analysis.
      "-XDshould-stop.ifError=FLOW");

  public static void main(String[] args) throws IOException {
    JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    try (var files = javac.getStandardFileManager(null, Locale.ROOT, StandardCharsets.UTF_8);
        var out = new PrintWriter(new OutputStreamWriter(System.out, StandardCharsets.UTF_8))) {
      files.setLocation(StandardLocation.CLASS_PATH, List.of());
      Iterator<String> request = List.of(Files.readString(Path.of(args[0])).split("\0", -1)).iterator();
      for (int batches = Integer.parseInt(request.next()); batches > 0; batches--) {
        List<Path> roots = readPaths(request);
        Set<Path> waiting = new LinkedHashSet<>(readPaths(request));
        List<Path> ambiguous = readPaths(request);
        files.setLocationFromPaths(StandardLocation.SOURCE_PATH, roots);
        while (!waiting.isEmpty()) {
          var sources = files.getJavaFileObjects(waiting.toArray(new Path[0]));
          var diagnostics = new DiagnosticCollector<JavaFileObject>();
          var task = (JavacTaskImpl) javac.getTask(null, files, diagnostics, OPTIONS, null, sources);
          Map<Path, CompilationUnitTree> analysed = analyse(task, waiting, out);
          report(task, analysed, diagnostics, new HashSet<>(ambiguous), out);
        }
      }
      out.print("done");
    }
  }

  private static List<Path> readPaths(Iterator<String> request) {
    List<Path> paths = new ArrayList<>();
    for (int count = Integer.parseInt(request.next()); count > 0; count--) {
      paths.add(Path.of(request.next()));
    }
    return paths;
  }

  /**
   * Analyses files, and takes them off those that are waiting. Some code makes javac itself fail when a class is
   * missing, such as a switch expression over a missing enum in Java 17. The files after that one need a new task.
   */
  private static Map<Path, CompilationUnitTree> analyse(JavacTaskImpl task, Set<Path> waiting, PrintWriter out)
      throws IOException {
    Iterable<? extends CompilationUnitTree> units = task.parse();
    task.enter();
    Map<Path, CompilationUnitTree> analysed = new HashMap<>();
    for (CompilationUnitTree unit : units) {
      Path file = pathOf(unit.getSourceFile());
      if (!waiting.remove(file)) {
        throw new IOException("javac has parsed another file than it was given: " + file);
      }
      List<Element> declared = new ArrayList<>();
      for (Tree next : unit.getTypeDecls()) {
        if (next instanceof ClassTree && Code.typeOf(next) != null) {
          declared.add(((JCTree.JCClassDecl) next).sym);
        }
      }
      try {
        // Naming the classes keeps javac out of the method bodies of all the files that they use.
        task.analyze(declared);
      } catch (AssertionError | RuntimeException crash) {
        new Finding("crash").print(unit.getSourceFile(), 0, "", out);
        return analysed;
      }
      analysed.put(file, unit);
    }
    waiting.clear(); // what is left is a second path to a file that has been analysed
    return analysed;
  }

  private static void report(
      JavacTaskImpl task, Map<Path, CompilationUnitTree> units, DiagnosticCollector<JavaFileObject> diagnostics,
      Set<Path> unreliable, PrintWriter out) throws IOException {
    List<JCDiagnostic> errors = new ArrayList<>();
    for (var next : diagnostics.getDiagnostics()) {
      if (next.getKind() == Diagnostic.Kind.ERROR) {
        errors.add(next instanceof JCDiagnostic ? (JCDiagnostic) next : ((DiagnosticSourceUnwrapper) next).d);
      }
    }
    Set<Path> unparsed = new HashSet<>();
    for (JCDiagnostic error : errors) {
      if (error.getSource() == null) {
        throw new IOException(error.getMessage(Locale.ROOT));
      }
      boolean isTooNew = error.getCode().matches(".*(feature\\.not\\.supported|preview\\.feature).*");
      Path file = pathOf(error.getSource());
      if ((isTooNew || error.isFlagSet(DiagnosticFlag.SYNTAX)) && unparsed.add(file) && units.containsKey(file)) {
        new Finding(isTooNew ? "too-new" : "syntax").print(error, out);
      }
    }
    unreliable.addAll(unparsed);

    var classes = new Classes(task, unreliable);
    Map<Path, Judge> judges = new HashMap<>();
    units.forEach((file, unit) -> judges.put(file, new Judge(new Code(Trees.instance(task), unit, classes), classes)));
    for (JCDiagnostic error : errors) {
      Path file = pathOf(error.getSource());
      if (judges.containsKey(file) && !unparsed.contains(file)) {
        judges.get(file).judge(error).ifPresent(finding -> finding.print(error, out));
      }
    }
  }

  static Path pathOf(JavaFileObject file) {
    return Path.of(file.getName());
  }
}

/** An error that counts. */
class Finding {
  final String code;
  /** Whether a later JDK could have what is missing. */
  boolean dependsOnJdk;
  /** The name of a missing class as it is written, and the JDK's class of that simple name. */
  String className = "", jdkClass = "";

  Finding(String code) {
    this.code = code;
  }

  void print(JCDiagnostic error, PrintWriter out) {
    print(error.getSource(), error.getLineNumber(), error.getMessage(Locale.ROOT), out);
  }

  void print(JavaFileObject file, long line, String message, PrintWriter out) {
    for (String field : List.of(file.getName(), "" + line, code, "" + dependsOnJdk, className, jdkClass, message)) {
      out.print(field.replace("\0", "") + "\0");
    }
  }
}

/** Says how much javac knows of a class. */
class Classes {
  /** The uses of Lombok that add members of any name, or alter those that are written. */
  private static final Pattern FREE_LOMBOK = Pattern.compile(
      "\\b(Delegate|UtilityClass|FieldDefaults|PackagePrivate|Helper|WithBy|staticName|staticConstructor|builder(Method|Class)Name)\\b");
  private static final Pattern LOMBOK_MEMBER = Pattern.compile(
      "<init>|builder|toBuilder|canEqual|equals|hashCode|toString|Fields|\\w*Builder(Impl)?|(?i:_?log(ger)?)");
  /** The JDK's supertypes that gain no members from one release to the next. */
  private static final Pattern SETTLED = Pattern.compile(
      "Object|Enum|Record|Comparable|Constable|Serializable|Cloneable|Runnable|AutoCloseable|Closeable|Throwable|\\w*Exception");
  /** Spring Data's interfaces, and the names of derived queries, less the few that those interfaces declare. */
  private static final Pattern SPRING_REPOSITORY = Pattern.compile(
      "(List|Reactive)?(Crud|PagingAndSorting|Sorting|Jpa|Mongo|R2dbc)?Repository|JpaSpecificationExecutor");
  private static final Pattern DERIVED_QUERY = Pattern.compile("[a-z]\\w*By(?!Id(InBatch)?$)[A-Z]\\w*");
  private static final List<String> COMMON_PACKAGES = List.of(
      "java.util", "java.io", "java.time", "java.math", "java.net", "java.text", "java.nio", "java.nio.file",
      "java.nio.charset", "java.util.function", "java.util.stream", "java.util.regex", "java.util.concurrent",
      "java.util.concurrent.atomic", "java.util.concurrent.locks", "java.time.format", "java.time.temporal",
      "java.lang.annotation", "java.lang.reflect", "java.security", "java.sql", "java.net.http", "java.util.logging");

  private final JavacTaskImpl task;
  /** The files that did not parse, or whose class another module has too. */
  private final Set<Path> unreliable;
  private final Map<TypeElement, Boolean> complete = new HashMap<>();
  private final Map<JavaFileObject, String> sources = new HashMap<>();
  private final Map<TypeElement, Boolean> lombokUsers = new HashMap<>();

  Classes(JavacTaskImpl task, Set<Path> unreliable) {
    this.task = task;
    this.unreliable = unreliable;
  }

  /** Whether every class that a type names is complete. */
  boolean isKnown(TypeMirror type) {
    return isKnown(type, Collections.newSetFromMap(new IdentityHashMap<>()));
  }

  private boolean isKnown(TypeMirror type, Set<TypeMirror> seen) {
    if (type == null || type.getKind() == TypeKind.ERROR || type.getKind() == TypeKind.OTHER) {
      return false;
    }
    if (type.getKind() == TypeKind.DECLARED && !isComplete((TypeElement) ((DeclaredType) type).asElement())) {
      return false;
    }
    return !seen.add(type) || partsOf(type).stream().allMatch(part -> part == null || isKnown(part, seen));
  }

  private static List<? extends TypeMirror> partsOf(TypeMirror type) {
    switch (type.getKind()) {
      case DECLARED:
        return ((DeclaredType) type).getTypeArguments();
      case ARRAY:
        return List.of(((ArrayType) type).getComponentType());
      case TYPEVAR:
        return Arrays.asList(((TypeVariable) type).getUpperBound(), ((TypeVariable) type).getLowerBound());
      case WILDCARD:
        return Arrays.asList(((WildcardType) type).getExtendsBound(), ((WildcardType) type).getSuperBound());
      case INTERSECTION:
        return ((IntersectionType) type).getBounds();
      case UNION:
        return ((UnionType) type).getAlternatives();
      case EXECUTABLE:
        var method = (ExecutableType) type;
        List<TypeMirror> parts = new ArrayList<>(method.getParameterTypes());
        parts.addAll(method.getThrownTypes());
        parts.add(method.getReturnType());
        return parts;
      default:
        return List.of();
    }
  }

  /** Whether javac sees all the members that a class has and inherits, apart from those of {@link #mayGenerate}. */
  private boolean isComplete(TypeElement type) {
    if (!complete.containsKey(type)) {
      complete.put(type, true); // ends the recursion where a class inherits from itself
      complete.put(type, isInJdk(type) || isWrittenOut(type) && supertypesOf(type).stream().allMatch(this::isResolved));
    }
    return complete.get(type);
  }

  private boolean isResolved(TypeMirror supertype) {
    return supertype.getKind() == TypeKind.DECLARED && isComplete((TypeElement) ((DeclaredType) supertype).asElement());
  }

  boolean isWrittenOut(TypeElement type) {
    JavaFileObject file = ((ClassSymbol) type).sourcefile;
    if (file == null) {
      return true; // javac's own class for an intersection
    }
    String lombok = lombokSource(type);
    boolean isFilledIn = !lombok.isEmpty() && type.getNestingKind().isNested() && LOMBOK_MEMBER.matcher(type.getSimpleName()).matches();
    return !unreliable.contains(Analyse.pathOf(file)) && !isFilledIn && !FREE_LOMBOK.matcher(lombok).find();
  }

  /** The text of a class's file if that uses Lombok, and otherwise "". */
  String lombokSource(TypeElement type) {
    String text = sourceOf(type);
    return lombokUsers.computeIfAbsent(type, unused -> text.contains("lombok.")) ? text : "";
  }

  private String sourceOf(TypeElement type) {
    JavaFileObject source = ((ClassSymbol) type).sourcefile;
    if (source == null || isInJdk(type)) {
      return "";
    }
    return sources.computeIfAbsent(source, file -> {
      try {
        return file.getCharContent(true).toString();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    });
  }

  private static List<TypeMirror> supertypesOf(TypeElement type) {
    List<TypeMirror> supertypes = new ArrayList<>(type.getInterfaces());
    if (type.getSuperclass().getKind() != TypeKind.NONE) {
      supertypes.add(type.getSuperclass());
    }
    return supertypes;
  }

  /** The classes in which the members of a type are looked for. */
  Set<TypeElement> hierarchyOf(TypeMirror type) {
    Set<TypeElement> found = new LinkedHashSet<>();
    for (Deque<TypeMirror> waiting = new ArrayDeque<>(List.of(type)); !waiting.isEmpty(); ) {
      TypeMirror next = waiting.pop();
      if (next.getKind() == TypeKind.TYPEVAR) {
        waiting.add(((TypeVariable) next).getUpperBound());
      } else if (next instanceof DeclaredType && found.add((TypeElement) ((DeclaredType) next).asElement())) {
        waiting.addAll(supertypesOf((TypeElement) ((DeclaredType) next).asElement()));
      }
    }
    return found;
  }

  /** Whether javac sees every member of a type that has this name. */
  boolean seesAll(TypeMirror type, String name) {
    if (!isKnown(type)) {
      return false;
    }
    // A constructor is not inherited.
    long depth = name.equals("<init>") ? 1 : Long.MAX_VALUE;
    return hierarchyOf(type).stream().limit(depth).noneMatch(owner -> mayGenerate(owner, name));
  }

  /** Whether a name is that of a derived query, and all that a type inherits unseen is Spring Data's, which has none. */
  boolean seesQueries(TypeMirror type, String name) {
    if (type.getKind() != TypeKind.DECLARED || isInJdk((TypeElement) ((DeclaredType) type).asElement())) {
      return false;
    }
    return DERIVED_QUERY.matcher(name).matches() && hierarchyOf(type).stream()
        .filter(owner -> owner.asType().getKind() == TypeKind.DECLARED && !isInJdk(owner))
        .allMatch(owner -> owner.getKind().isInterface() && isWrittenOut(owner) && inheritsOnlyFromSpring(owner));
  }

  private boolean inheritsOnlyFromSpring(TypeElement type) {
    // The type of a missing interface has lost its name, which only the tree still has.
    for (Tree written : Trees.instance(task).getTree(type).getImplementsClause()) {
      Tree raw = written instanceof ParameterizedTypeTree ? ((ParameterizedTypeTree) written).getType() : written;
      Pattern imported = Pattern.compile("import org\\.springframework\\.data\\.[\\w.]+\\." + Pattern.quote(raw + ";"));
      boolean isSprings = SPRING_REPOSITORY.matcher(raw.toString()).matches() && imported.matcher(sourceOf(type)).find();
      if (!isSprings && (Code.typeOf(raw) == null || Code.typeOf(raw).getKind() != TypeKind.DECLARED)) {
        return false;
      }
    }
    return true;
  }

  /** Whether two types are the same, and javac has found the class of both. */
  boolean areSame(TypeMirror one, TypeMirror other) {
    return one.getKind() == other.getKind() && one.getKind() != TypeKind.ERROR && task.getTypes().isSameType(one, other);
  }

  /** Whether a value of one type is never one of another, whatever their type arguments and unseen supertypes are. */
  boolean neverFits(TypeMirror found, TypeMirror required) {
    if (!isClassOrPrimitive(required) || !isClassOrPrimitive(found) && found.getKind() != TypeKind.VOID) {
      return false;
    }
    if (found.getKind() != TypeKind.DECLARED || required.getKind() != TypeKind.DECLARED) {
      return true;
    }
    var wanted = (TypeElement) ((DeclaredType) required).asElement();
    boolean isSettled = wanted.getModifiers().contains(Modifier.FINAL) || isResolved(found);
    return isSettled && !hierarchyOf(found).contains(wanted);
  }

  private static boolean isClassOrPrimitive(TypeMirror type) {
    return type.getKind() == TypeKind.DECLARED || type.getKind().isPrimitive();
  }

  /** Whether Lombok may give a class a member of this name. */
  private boolean mayGenerate(TypeElement type, String name) {
    if (lombokSource(type).isEmpty()) {
      return false;
    }
    // A field may have a prefix that its accessors lack, and a fluent accessor has just the field's name.
    String property = name.replaceFirst("^(get|set|is|with)(?=.)", "").toLowerCase(Locale.ROOT);
    return LOMBOK_MEMBER.matcher(name).matches() || ElementFilter.fieldsIn(type.getEnclosedElements()).stream()
        .anyMatch(field -> field.getSimpleName().toString().toLowerCase(Locale.ROOT).endsWith(property));
  }

  /** Whether javac can tell which of a class's methods of this name override which. */
  boolean seesOverrides(TypeMirror type, String name) {
    return seesAll(type, name)
        && hierarchyOf(type).stream().flatMap(owner -> supertypesOf(owner).stream()).allMatch(this::isKnown)
        && methodsNamed(type, name).flatMap(method -> method.getParameters().stream()).allMatch(parameter -> isKnown(parameter.asType()));
  }

  /** The methods of this name that javac sees in a type and its supertypes. */
  private Stream<ExecutableElement> methodsNamed(TypeMirror type, String name) {
    return hierarchyOf(type).stream().flatMap(owner -> ElementFilter.methodsIn(owner.getEnclosedElements()).stream())
        .filter(method -> method.getSimpleName().contentEquals(name));
  }

  /**
   * How many methods of this name a type and its supertypes declare. Those in the source are counted there, since javac
   * drops one that differs from an earlier one only where a parameter's class is missing.
   */
  long countOverloads(TypeMirror type, String name) {
    long written = hierarchyOf(type).stream().map(Trees.instance(task)::getTree).filter(Objects::nonNull)
        .flatMap(owner -> owner.getMembers().stream())
        .filter(member -> member instanceof MethodTree && ((MethodTree) member).getName().contentEquals(name)).count();
    return Math.max(written, methodsNamed(type, name).count());
  }

  /** Whether a later JDK could give a type more members or supertypes. */
  boolean growsWithJdk(TypeMirror type) {
    return hierarchyOf(type).stream().anyMatch(owner -> isInJdk(owner) && !SETTLED.matcher(owner.getSimpleName()).matches());
  }

  private boolean isInJdk(TypeElement type) {
    ModuleElement module = task.getElements().getModuleOf(type);
    return module != null && !module.isUnnamed();
  }

  /** The full name of the JDK's public class with this simple name, or "". */
  String jdkClassNamed(String name) {
    for (String next : COMMON_PACKAGES) {
      TypeElement type = task.getElements().getTypeElement(next + "." + name);
      if (type != null && type.getModifiers().contains(Modifier.PUBLIC)) {
        return type.getQualifiedName().toString();
      }
    }
    return "";
  }
}

/** Says how much javac knows of the code in one file. */
class Code {
  final CompilationUnitTree unit;
  private final Trees trees;
  private final Classes classes;
  private final Map<Element, Boolean> knownVariables = new HashMap<>();
  private final Map<Tree, Boolean> ownCalls = new HashMap<>();
  /** The path of each node, and the declaration of each variable. */
  private final Map<Tree, TreePath> paths = new HashMap<>();
  private final Map<Element, TreePath> variables = new HashMap<>();

  Code(Trees trees, CompilationUnitTree unit, Classes classes) {
    this.trees = trees;
    this.unit = unit;
    this.classes = classes;
    new TreePathScanner<Void, Void>() {
      @Override
      public Void scan(Tree tree, Void unused) {
        if (tree != null) {
          paths.put(tree, new TreePath(getCurrentPath(), tree));
        }
        return super.scan(tree, unused);
      }

      @Override
      public Void visitVariable(VariableTree variable, Void unused) {
        variables.put(((JCTree.JCVariableDecl) variable).sym, getCurrentPath());
        return super.visitVariable(variable, unused);
      }
    }.scan(new TreePath(unit), null);
  }

  /** The node that an error is about, or the innermost one at its position. */
  Tree nodeOf(JCDiagnostic error) {
    Tree named = error.getDiagnosticPosition() == null ? null : error.getDiagnosticPosition().getTree();
    if (paths.containsKey(named)) {
      return named;
    }
    Tree[] innermost = {unit};
    new TreeScanner<Void, Void>() {
      @Override
      public Void scan(Tree tree, Void unused) {
        SourcePositions positions = trees.getSourcePositions();
        if (tree != null && positions.getStartPosition(unit, tree) <= error.getPosition()
            && error.getPosition() < positions.getEndPosition(unit, tree)) {
          innermost[0] = tree;
          super.scan(tree, unused);
        }
        return null;
      }
    }.scan(unit.getTypeDecls(), null);
    return innermost[0];
  }

  Tree parentOf(Tree node) {
    return paths.containsKey(node) ? paths.get(node).getParentPath().getLeaf() : null;
  }

  /** The nodes of one kind among a node and those around it, from the inside. */
  <T extends Tree> List<T> around(Tree node, Class<T> kind) {
    List<T> found = new ArrayList<>();
    for (Tree next = node; next != null; next = parentOf(next)) {
      if (kind.isInstance(next)) {
        found.add(kind.cast(next));
      }
    }
    return found;
  }

  /** A node and all those in it. */
  static List<Tree> within(Tree node) {
    List<Tree> found = new ArrayList<>();
    new TreeScanner<Void, Void>() {
      @Override
      public Void scan(Tree tree, Void unused) {
        if (tree != null) {
          found.add(tree);
        }
        return super.scan(tree, unused);
      }
    }.scan(node, null);
    return found;
  }

  static TypeMirror typeOf(Tree node) {
    if (node instanceof JCTree.JCClassDecl) {
      ClassSymbol declared = ((JCTree.JCClassDecl) node).sym;
      return declared == null ? null : declared.type;
    }
    return ((JCTree) node).type;
  }

  /** The member that a name, a call or a method reference asks for, or "". */
  static String memberOf(Tree node) {
    switch (node.getKind()) {
      case IDENTIFIER:
        return ((IdentifierTree) node).getName().toString().replaceFirst("^(this|super)$", "<init>");
      case MEMBER_SELECT:
        return ((MemberSelectTree) node).getIdentifier().toString();
      case MEMBER_REFERENCE:
        return ((MemberReferenceTree) node).getName().toString();
      case METHOD_INVOCATION:
        return memberOf(((MethodInvocationTree) node).getMethodSelect());
      case NEW_CLASS:
        return "<init>";
      default:
        return "";
    }
  }

  /** What stands before the member that a node asks for, or null. */
  static Tree receiverOf(Tree node) {
    switch (node.getKind()) {
      case MEMBER_SELECT:
        return ((MemberSelectTree) node).getExpression();
      case MEMBER_REFERENCE:
        return ((MemberReferenceTree) node).getQualifierExpression();
      case METHOD_INVOCATION:
        return receiverOf(((MethodInvocationTree) node).getMethodSelect());
      case NEW_CLASS:
        return ((NewClassTree) node).getIdentifier();
      default:
        return null;
    }
  }

  static List<? extends Tree> argumentsOf(Tree node) {
    if (node instanceof MethodInvocationTree) {
      return ((MethodInvocationTree) node).getArguments();
    }
    return node instanceof NewClassTree ? ((NewClassTree) node).getArguments() : List.of();
  }

  /** The types in which javac looks for the member that a node asks for. One that it has not worked out is null. */
  List<TypeMirror> ownersOf(Tree node) {
    List<TypeMirror> owners = new ArrayList<>();
    Tree receiver = receiverOf(node);
    if (receiver != null) {
      owners.add(typeOf(receiver));
      // In a class whose superclass is missing, javac takes "super" for that of the class around it.
      if (receiver instanceof IdentifierTree && ((IdentifierTree) receiver).getName().contentEquals("super")
          && !seesCandidates(receiver)) {
        owners.add(null);
      }
      return owners;
    }
    for (ClassTree outer : around(node, ClassTree.class)) {
      owners.add(typeOf(outer));
      if (parentOf(outer) instanceof NewClassTree) {
        owners.add(typeOf(receiverOf(parentOf(outer))));
      }
      if (memberOf(node).equals("<init>")) {
        // Both this() and super() concern the innermost class alone.
        owners.add(outer.getExtendsClause() == null ? typeOf(outer) : typeOf(outer.getExtendsClause()));
        return owners;
      }
    }
    for (ImportTree next : unit.getImports()) {
      Tree imported = next.getQualifiedIdentifier();
      if (next.isStatic() && List.of("*", memberOf(node)).contains(memberOf(imported))) {
        owners.add(typeOf(receiverOf(imported)));
      }
    }
    return owners;
  }

  /** Whether javac sees every member that a node could mean. */
  boolean seesCandidates(Tree node) {
    boolean mayBeExtension = receiverOf(node) != null && around(node, ClassTree.class).stream()
        .anyMatch(outer -> outer.getModifiers().toString().contains("ExtensionMethod"));
    return !mayBeExtension && ownersOf(node).stream().allMatch(owner -> classes.seesAll(owner, memberOf(node)));
  }

  /** Whether the types of an expression and of its parts are the ones that a full build would find. */
  boolean isKnown(Tree expression) {
    return expression == null || classes.isKnown(typeOf(expression)) && hasKnownParts(expression);
  }

  /** As isKnown, for an expression whose own type an error has spoilt. */
  boolean hasKnownParts(Tree expression) {
    List<Tree> parts = within(expression);
    Set<Tree> inside = new HashSet<>(parts);
    for (Tree part : parts) {
      if (part != expression && part instanceof ExpressionTree && !classes.isKnown(typeOf(part))) {
        return false;
      }
      boolean isCall = part instanceof MethodInvocationTree || part instanceof NewClassTree || part instanceof MemberReferenceTree;
      if (isCall && !seesCandidates(part)) {
        return false;
      }
      // The type of a method reference is that of its target, and does not show what the method returns.
      Element method = part instanceof JCTree.JCMemberReference ? ((JCTree.JCMemberReference) part).sym : null;
      if (method != null && !classes.isKnown(method.asType())) {
        return false;
      }
      Element variable = part instanceof JCTree.JCIdent ? ((JCTree.JCIdent) part).sym : null;
      TreePath declaration = variable == null ? null : variables.get(variable);
      if (declaration != null && !inside.contains(declaration.getLeaf()) && !hasKnownOrigin(variable, declaration)) {
        return false;
      }
    }
    return true;
  }

  /** Whether a full build would give an expression the same class, though javac may not see what that inherits. */
  private boolean hasSureClass(Tree expression) {
    if (typeOf(expression) == null || typeOf(expression).getKind() == TypeKind.ERROR) {
      return false;
    }
    return isKnown(expression) || isOwnVariable(expression) || callsOwnMethod(expression);
  }

  /** Whether a node names a variable of the innermost class, which nothing inherited can hide, with its type written out. */
  boolean isOwnVariable(Tree node) {
    boolean isPlain = node instanceof IdentifierTree || node instanceof MemberSelectTree && receiverOf(node).toString().equals("this");
    TreePath declaration = isPlain ? variables.get(TreeInfo.symbol((JCTree) node)) : null;
    return declaration != null && hasWrittenType((VariableTree) declaration.getLeaf())
        && classAround(declaration.getLeaf()) == classAround(node);
  }

  private ClassTree classAround(Tree node) {
    return around(node, ClassTree.class).stream().findFirst().orElse(null);
  }

  /** Whether a node calls a repository's derived query, all of whose overloads javac sees. */
  boolean callsQuery(Tree call) {
    Tree receiver = call instanceof MethodInvocationTree ? receiverOf(call) : null;
    return receiver != null && typeOf(receiver) != null && classes.seesQueries(typeOf(receiver), memberOf(call)) && hasSureClass(receiver);
  }

  /**
   * Whether a node calls a method that the receiver's own class declares, and no unseen overload could be chosen instead.
   * None is more specific than one whose parameters have just the types of the arguments.
   */
  boolean callsOwnMethod(Tree call) {
    // Each call asks twice about those nested in it, so the time would otherwise double with each level.
    if (!ownCalls.containsKey(call)) {
      ownCalls.put(call, choosesOwnMethod(call));
    }
    return ownCalls.get(call);
  }

  private boolean choosesOwnMethod(Tree call) {
    Element chosen = call instanceof JCTree.JCMethodInvocation ? TreeInfo.symbol(((JCTree.JCMethodInvocation) call).meth) : null;
    if (chosen == null || chosen.getKind() != ElementKind.METHOD) {
      return false;
    }
    var method = (ExecutableElement) chosen;
    var owner = (TypeElement) method.getEnclosingElement();
    Tree receiver = receiverOf(call);
    boolean isOnThis = receiver == null || receiver.toString().equals("this");
    TypeMirror site = typeOf(isOnThis ? classAround(call) : receiver);
    boolean isOwn = site instanceof DeclaredType && ((DeclaredType) site).asElement() == owner && classes.isWrittenOut(owner);
    if (!isOwn || !isOnThis && !hasSureClass(receiver) || method.isVarArgs() || !method.getTypeParameters().isEmpty()) {
      return false;
    }
    return fitsExactly(method, argumentsOf(call)) || callsQuery(call) && classes.countOverloads(site, memberOf(call)) == 1;
  }

  private boolean fitsExactly(ExecutableElement method, List<? extends Tree> arguments) {
    var parameters = method.getParameters();
    return parameters.size() == arguments.size() && IntStream.range(0, arguments.size()).allMatch(i -> {
      Tree argument = arguments.get(i);
      // These take their type from the method that is chosen.
      boolean adapts = argument instanceof JCTree.JCPolyExpression && argument.getKind() != Tree.Kind.METHOD_INVOCATION
          || argument instanceof MethodInvocationTree && !callsOwnMethod(argument);
      return !adapts && hasSureClass(argument) && classes.areSame(typeOf(argument), parameters.get(i).asType());
    });
  }

  private boolean hasWrittenType(VariableTree variable) {
    return variable.getType() != null && trees.getSourcePositions().getEndPosition(unit, variable.getType()) >= 0;
  }

  /** Whether a variable's type is written out, or is inferred from what is known. */
  private boolean hasKnownOrigin(Element variable, TreePath declaration) {
    var declared = (VariableTree) declaration.getLeaf();
    if (hasWrittenType(declared)) {
      return true;
    }
    if (!knownVariables.containsKey(variable)) {
      knownVariables.put(variable, false); // ends the recursion where an initializer uses its own variable
      Tree parent = parentOf(declared);
      Tree origin = parent instanceof EnhancedForLoopTree ? ((EnhancedForLoopTree) parent).getExpression() : declared.getInitializer();
      knownVariables.put(variable, parent instanceof LambdaExpressionTree ? hasKnownTarget(parent) : origin != null && isKnown(origin));
    }
    return knownVariables.get(variable);
  }

  /** Whether javac knows what type is expected of an expression, which is all that gives a lambda its own. */
  boolean hasKnownTarget(Tree expression) {
    Tree parent = parentOf(expression);
    switch (parent.getKind()) {
      case MEMBER_SELECT:
      case EXPRESSION_STATEMENT:
        return true;
      case VARIABLE:
        return classes.isKnown(typeOf(parent));
      case ASSIGNMENT:
        return isKnown(((AssignmentTree) parent).getVariable());
      case METHOD_INVOCATION:
      case NEW_CLASS:
        Tree callee = parent instanceof NewClassTree ? receiverOf(parent) : ((MethodInvocationTree) parent).getMethodSelect();
        return isKnown(callee) && seesCandidates(parent) && hasKnownTarget(parent)
            && argumentsOf(parent).stream().allMatch(other -> other == expression || isKnown(other));
      case LAMBDA_EXPRESSION:
        return hasKnownTarget(parent);
      case RETURN:
        Tree function = functionOf(parent);
        return function instanceof MethodTree ? isKnown(((MethodTree) function).getReturnType()) : function != null && hasKnownTarget(function);
      default:
        return false;
    }
  }

  /** The innermost method or lambda around a node, or null. */
  Tree functionOf(Tree node) {
    Tree next = parentOf(node);
    while (next != null && !(next instanceof MethodTree || next instanceof LambdaExpressionTree)) {
      next = parentOf(next);
    }
    return next;
  }
}

/** Decides which of one file's errors are certain. An error of a kind that is not named here never is. */
class Judge {
  private static final Pattern CLASS_NAME = Pattern.compile("[A-Z].*");
  private static final Pattern CONSTANT_NAME = Pattern.compile("[A-Z0-9]{2,}(_[A-Z0-9]+)+");

  private final Code code;
  private final Classes classes;

  Judge(Code code, Classes classes) {
    this.code = code;
    this.classes = classes;
  }

  Optional<Finding> judge(JCDiagnostic error) {
    Tree node = code.nodeOf(error);
    List<Object> details = detailsOf(error);
    switch (error.getCode().replace("compiler.err.", "")) {
      case "cant.resolve":
      case "cant.resolve.args":
      case "cant.resolve.location":
      case "cant.resolve.location.args":
        return unresolved(node);
      case "doesnt.exist":
        // A later javac places this at the package itself in an import with a wildcard.
        return node instanceof MemberSelectTree ? missingClass(node.toString()) : Optional.empty();
      case "invalid.mref":
        return details.contains("compiler.misc.cant.resolve.args") || details.contains("compiler.misc.cant.resolve.location.args")
            ? unresolved(node) : Optional.empty();
      case "cant.apply.symbol":
      case "cant.apply.symbols":
        return wrongArguments(node, details);
      case "report.access":
        return aboutMember("access", node, node instanceof MemberSelectTree && isLookedUpInFull(node) && !mayMeanOtherOverload(node));
      case "prob.found.req":
      case "operator.cant.be.applied":
      case "operator.cant.be.applied.1":
        // An error in inferring a diamond is placed at the type, and its cause lies in the arguments.
        return mismatch(node instanceof ParameterizedTypeTree ? code.parentOf(node) : node, details);
      case "unreported.exception.need.to.catch.or.throw":
        return when("unhandled-exception", areKnown(details) && isThrownFor(node) && seesHandlers(node));
      case "missing.ret.stmt":
        return when("missing-return", seesBranches(node));
      case "var.might.not.have.been.initialized":
        return when("uninitialized", isLocal(details.get(1)) && seesBranches(node));
      case "already.defined":
        return when("duplicate", node instanceof VariableTree && code.parentOf(node) instanceof BlockTree);
      case "does.not.override.abstract":
        return aboutOverride(node, ((Element) error.getArgs()[1]).getSimpleName());
      case "method.does.not.override.superclass":
        return code.around(node, MethodTree.class).stream().findFirst().flatMap(method -> aboutOverride(method, method.getName()));
      default:
        return Optional.empty();
    }
  }

  private static Optional<Finding> when(String kind, boolean isCertain) {
    return isCertain ? Optional.of(new Finding(kind)) : Optional.empty();
  }

  /** The key of an error and all that its message names, with those of the errors that it quotes. */
  private static List<Object> detailsOf(Object part) {
    List<Object> details = new ArrayList<>();
    if (part instanceof JCDiagnostic) {
      var error = (JCDiagnostic) part;
      details.add(error.getCode());
      details.addAll(detailsOf(Arrays.asList(error.getArgs())));
      details.addAll(detailsOf(error.getSubdiagnostics()));
    } else if (part instanceof Collection) {
      ((Collection<?>) part).forEach(next -> details.addAll(detailsOf(next)));
    } else {
      details.add(part);
    }
    return details;
  }

  private boolean areKnown(List<Object> details) {
    return details.stream()
        .map(next -> next instanceof Element ? ((Element) next).asType() : next)
        .allMatch(next -> !(next instanceof TypeMirror) || classes.isKnown((TypeMirror) next));
  }

  private static boolean isLocal(Object variable) {
    return variable instanceof Element && ((Element) variable).getKind() == ElementKind.LOCAL_VARIABLE;
  }

  private boolean isLookedUpInFull(Tree node) {
    return !Code.memberOf(node).isEmpty() && code.isKnown(Code.receiverOf(node)) && code.seesCandidates(node)
        || code.callsQuery(isCallee(node) ? code.parentOf(node) : node);
  }

  /** To javac, any argument fits a parameter whose class is missing, so it may choose the wrong one of several methods. */
  private boolean mayMeanOtherOverload(Tree member) {
    TypeMirror owner = Code.typeOf(Code.receiverOf(member));
    String name = Code.memberOf(member);
    return classes.countOverloads(owner, name) > 1 && !classes.seesOverrides(owner, name);
  }

  private Optional<Finding> aboutMember(String kind, Tree node, boolean isCertain) {
    Optional<Finding> finding = when(kind, isCertain);
    boolean isVariable = node instanceof IdentifierTree && !isCallee(node) && !CLASS_NAME.matcher(Code.memberOf(node)).matches();
    finding.ifPresent(found -> found.dependsOnJdk = !isVariable && code.ownersOf(node).stream().anyMatch(classes::growsWithJdk));
    return finding;
  }

  private boolean isCallee(Tree node) {
    Tree parent = code.parentOf(node);
    return parent instanceof MethodInvocationTree && ((MethodInvocationTree) parent).getMethodSelect() == node;
  }

  private Optional<Finding> unresolved(Tree node) {
    Tree receiver = Code.receiverOf(node);
    if (receiver != null && Code.typeOf(receiver) != null && Code.typeOf(receiver).getKind() == TypeKind.PACKAGE) {
      return missingClass(node.toString());
    }
    if (node instanceof IdentifierTree && isNamedByContext(node)) {
      return Optional.empty();
    }
    if (node instanceof IdentifierTree && isClassName(node)) {
      return code.seesCandidates(node) ? missingClass(Code.memberOf(node)) : Optional.empty();
    }
    return aboutMember("unknown-name", node, isLookedUpInFull(node));
  }

  /** javac cannot tell the class in "Files.copy()" from a variable either, so this goes by convention. */
  private boolean isClassName(Tree name) {
    Tree parent = code.parentOf(name);
    String text = Code.memberOf(name);
    if (Code.receiverOf(parent) == name && !(parent instanceof NewClassTree)) {
      return CLASS_NAME.matcher(text).matches() && !CONSTANT_NAME.matcher(text).matches();
    }
    return !isCallee(name) && !isValue(name, parent);
  }

  private static boolean isValue(Tree name, Tree parent) {
    switch (parent.getKind()) {
      case VARIABLE:
        return ((VariableTree) parent).getType() != name;
      case NEW_CLASS:
        return ((NewClassTree) parent).getIdentifier() != name;
      case NEW_ARRAY:
        return ((NewArrayTree) parent).getType() != name;
      case TYPE_CAST:
        return ((TypeCastTree) parent).getType() != name;
      case INSTANCE_OF:
        return ((InstanceOfTree) parent).getExpression() == name;
      case METHOD_INVOCATION:
        return Code.argumentsOf(parent).contains(name);
      case LAMBDA_EXPRESSION:
      case ASSIGNMENT:
      case ARRAY_ACCESS:
      case PARENTHESIZED:
      case CONDITIONAL_EXPRESSION:
        return true;
      default:
        return parent instanceof BinaryTree || parent instanceof UnaryTree || parent instanceof CompoundAssignmentTree
            || parent instanceof StatementTree && !(parent instanceof ClassTree);
    }
  }

  /** Whether a missing annotation, enum or type of a pattern could give a bare name its meaning. */
  private boolean isNamedByContext(Tree node) {
    Tree parent = code.parentOf(node);
    boolean isElement = parent instanceof AssignmentTree && code.parentOf(parent) instanceof AnnotationTree
        && ((AssignmentTree) parent).getVariable() == node;
    boolean isLabel = parent instanceof CaseTree || parent.getKind().name().equals("CONSTANT_CASE_LABEL");
    return isElement || isLabel || code.around(node, MethodTree.class).stream().flatMap(method -> Code.within(method).stream())
        .anyMatch(next -> next.getKind().name().equals("BINDING_PATTERN") && next.toString().endsWith(" " + node));
  }

  /** Whether the class is generated, a dependency's, or really missing is for the caller to say. */
  private Optional<Finding> missingClass(String name) {
    var finding = new Finding("missing-class");
    finding.className = name;
    finding.dependsOnJdk = name.startsWith("java.");
    finding.jdkClass = name.contains(".") ? "" : classes.jdkClassNamed(name);
    return Optional.of(finding);
  }

  private Optional<Finding> wrongArguments(Tree node, List<Object> details) {
    Tree call = isCallee(node) ? code.parentOf(node) : node;
    if (!(call instanceof MethodInvocationTree || call instanceof NewClassTree) || !isLookedUpInFull(call)) {
      return Optional.empty();
    }
    // No dependency can alter how many arguments a method takes.
    boolean isCount = details.stream().map(String::valueOf).filter(next -> next.startsWith("compiler.misc."))
        .allMatch(key -> key.matches(".*\\.(arg\\.length\\.mismatch|inapplicable\\.method|no\\.args)"));
    boolean hasKnownTypes = areKnown(details) && Code.argumentsOf(call).stream().allMatch(code::isKnown);
    Optional<Finding> finding = aboutMember("arguments", call, isCount || hasKnownTypes);
    finding.ifPresent(found -> found.dependsOnJdk |= !isCount && mayFitLater(details));
    return finding;
  }

  private Optional<Finding> mismatch(Tree node, List<Object> details) {
    boolean isInKnownLambdas = code.around(node, LambdaExpressionTree.class).stream().allMatch(code::hasKnownTarget);
    boolean isInAnnotation = !code.around(node, AnnotationTree.class).isEmpty();
    boolean hasSureTypes = areKnown(details) && code.hasKnownParts(node) || isMisusedResult(node, details);
    boolean isCertain = hasSureTypes && isInKnownLambdas && !isInAnnotation;
    Optional<Finding> finding = when("type-mismatch", isCertain && (node instanceof ExpressionTree || node instanceof ReturnTree));
    finding.ifPresent(found -> found.dependsOnJdk = mayFitLater(details));
    return finding;
  }

  /** Whether what one of the project's methods returns is put where it can never fit. */
  private boolean isMisusedResult(Tree node, List<Object> details) {
    int at = details.indexOf("compiler.misc.inconvertible.types");
    Tree parent = code.parentOf(node);
    boolean hasSureTarget = parent instanceof VariableTree || parent instanceof ReturnTree
        || parent instanceof ParenthesizedTree && code.parentOf(parent) instanceof IfTree
        || parent instanceof AssignmentTree && code.isOwnVariable(((AssignmentTree) parent).getVariable());
    if (at < 0 || !hasSureTarget || !code.callsOwnMethod(node)) {
      return false;
    }
    var found = (TypeMirror) details.get(at + 1);
    var required = (TypeMirror) details.get(at + 2);
    return areKnown(List.of(found, required)) || classes.neverFits(found, required);
  }

  /** Whether one of the types could implement another in a later JDK, as ExecutorService came to be AutoCloseable. */
  private boolean mayFitLater(List<Object> details) {
    return details.stream().anyMatch(next -> next instanceof DeclaredType && ((DeclaredType) next).asElement().getKind().isInterface()
        && classes.growsWithJdk((DeclaredType) next) && details.stream().anyMatch(
            other -> other != next && other instanceof DeclaredType && classes.growsWithJdk((DeclaredType) other)))
        || details.contains("compiler.misc.try.not.applicable.to.type");
  }

  private Optional<Finding> aboutOverride(Tree node, Name method) {
    TypeMirror owner = code.around(node, ClassTree.class).stream().findFirst().map(Code::typeOf).orElse(null);
    Optional<Finding> finding = when("override", classes.seesOverrides(owner, method.toString()));
    finding.ifPresent(found -> found.dependsOnJdk = classes.growsWithJdk(owner));
    return finding;
  }

  /** Whether the exception comes from the code that a full build would call. */
  private boolean isThrownFor(Tree node) {
    return code.isKnown(node instanceof ThrowTree ? ((ThrowTree) node).getExpression() : node);
  }

  /** Whether javac sees all that could catch or declare an exception at a node. */
  private boolean seesHandlers(Tree node) {
    for (MethodTree method : code.around(node, MethodTree.class)) {
      if (method.getModifiers().toString().contains("SneakyThrows") || !method.getThrows().stream().allMatch(code::isKnown)) {
        return false;
      }
    }
    return code.around(node, LambdaExpressionTree.class).stream().allMatch(code::hasKnownTarget)
        && code.around(node, TryTree.class).stream().flatMap(attempt -> attempt.getCatches().stream())
            .allMatch(handler -> classes.isKnown(Code.typeOf(handler.getParameter())))
        && code.around(node, CatchTree.class).stream().noneMatch(handler -> isRethrow(node, handler));
  }

  /** What "throw e" throws in a catch follows from the whole try block. */
  private boolean isRethrow(Tree node, CatchTree handler) {
    return node instanceof ThrowTree && ((ThrowTree) node).getExpression() instanceof IdentifierTree
        && !code.hasKnownParts(((TryTree) code.parentOf(handler)).getBlock());
  }

  /** Whether javac sees which paths there are through a function: a switch over a missing type may cover every case. */
  private boolean seesBranches(Tree node) {
    Tree function = node instanceof MethodTree ? node : code.functionOf(node);
    return function != null && Code.within(function).stream().allMatch(next -> {
      if (next instanceof SwitchTree) {
        return code.isKnown(((SwitchTree) next).getExpression());
      }
      return !next.getKind().name().equals("SWITCH_EXPRESSION") || code.isKnown(next);
    });
  }
}
