"""The driver of a Python REPL. It reads one step a line from descriptor 7, and reports on 8 and 9.

A step's own output goes straight to stdout and stderr. The driver's messages go among it, in frames that
lib/runner/repl/frames.ts takes out again. What it says is output, and is never evidence.
"""
import sys

# A file of the working folder must not stand in for a module that the driver needs.
sys.path[:] = [path for path in sys.path if path]
import ast, base64, builtins, importlib.machinery, json, linecache, os, select, signal, traceback, types

MARK = b"\x1e" + sys.argv.pop().encode()
REQUESTS, OUT, ERR = 7, 8, 9
# A write of up to 4,096 bytes is never mixed with another process's.
FRAME_BYTES = 4000
MAX_TEXT = 65536
MAX_ROWS = 100
TABLE = "application/vnd.dataresource+json"
FORMS = {"html": "text/html", "markdown": "text/markdown", "latex": "text/latex", "svg": "image/svg+xml",
         "png": "image/png", "jpeg": "image/jpeg", "json": "application/json"}
DRIVER_PID = os.getpid()
IS_COROUTINE = 0x80
running = interrupted = False
loop = None
dumps, loads = json.JSONEncoder(default=str, allow_nan=False).encode, json.JSONDecoder().decode


def send(message, descriptor=OUT):
    data = dumps(message).encode()
    for at in range(0, len(data), FRAME_BYTES):
        flag = b"+" if at + FRAME_BYTES < len(data) else b"."
        # Another program may have made the stream non-blocking.
        select.select([], [descriptor], [])
        os.write(descriptor, MARK + flag + data[at:at + FRAME_BYTES] + b"\n")


def shortened(text):
    return text if len(text) <= MAX_TEXT else "%s\n[%d more characters]" % (text[:MAX_TEXT], len(text) - MAX_TEXT)


def is_a(value, module, name):
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def forms_of(value):
    """Yields a MIME type, and a function that gives the value in that form, for each form that it may have."""
    if is_a(value, "matplotlib.figure", "Figure"):
        yield "image/png", lambda: png_of(value)
    if is_a(value, "pandas", "DataFrame"):
        yield TABLE, lambda: dict(loads(value.head(MAX_ROWS).to_json(orient="table")), rowCount=len(value))
    for name, mime in FORMS.items():
        if hasattr(type(value), "_repr_%s_" % name):
            yield mime, getattr(value, "_repr_%s_" % name)


def png_of(figure):
    import io
    file = io.BytesIO()
    figure.savefig(file, format="png", bbox_inches="tight")
    if "matplotlib.pyplot" in sys.modules:
        sys.modules["matplotlib.pyplot"].close(figure)
    return file.getvalue()


def show(value, main=False):
    bundle = {"text/plain": shortened(repr(value))}
    for mime, make in forms_of(value):
        try:
            form = make()
            form = form[0] if isinstance(form, tuple) else form
            form = base64.b64encode(form).decode() if isinstance(form, bytes) else form
            if form is not None and dumps(form):
                bundle[mime] = form
        except Exception as error:
            print("The value could not be shown as %s: %r" % (mime, error), file=sys.stderr)
    send({"type": "result", "bundle": bundle, "main": main})


def display(*values):
    for value in values:
        show(value)


def show_figures(*_, **__):
    pyplot = sys.modules.get("matplotlib.pyplot")
    for number in pyplot.get_fignums() if hasattr(pyplot, "get_fignums") else []:
        show(pyplot.figure(number))


class ShowFigures:
    """Makes pyplot.show() give the open figures as results. Importing matplotlib ahead of need would take a second."""

    @staticmethod
    def find_spec(name, path=None, *_):
        spec = importlib.machinery.PathFinder.find_spec(name, path) if name == "matplotlib.pyplot" else None
        if spec:
            load = spec.loader.exec_module
            spec.loader.exec_module = lambda module: (load(module), setattr(module, "show", show_figures))
        return spec


def evaluate(tree, name, mode):
    global loop
    code = compile(tree, name, mode, getattr(ast, "PyCF_ALLOW_TOP_LEVEL_AWAIT", 0), dont_inherit=True)
    value = eval(code, main.__dict__)
    if not code.co_flags & IS_COROUTINE:
        return value
    loop = loop or importlib.import_module("asyncio").new_event_loop()
    task = loop.create_task(value)
    try:
        return loop.run_until_complete(task)
    finally:
        task.cancel()


def run(code, name):
    linecache.cache[name] = (len(code), None, code.splitlines(True), name)
    tree = compile(code, name, "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    evaluate(tree, name, "exec")
    value = last and evaluate(ast.Expression(last.value), name, "eval")
    if value is not None and os.getpid() == DRIVER_PID:
        builtins._ = value
        show(value, True)
    show_figures()


def report(error):
    """Returns the exit code that a script would have had."""
    if isinstance(error, SystemExit):
        if error.code is None or isinstance(error.code, int):
            return (error.code or 0) & 255
        print(error.code, file=sys.stderr)
        return 1
    shown = traceback.TracebackException(type(error), error, error.__traceback__)
    first = next((index for index, frame in enumerate(shown.stack) if frame.filename != "<string>"), len(shown.stack))
    shown.stack[:] = [frame for frame in shown.stack[first:] if frame.name != "on_interrupt"]
    text = "".join(shown.format())
    send({"type": "error", "name": type(error).__name__, "value": shortened(str(shown)), "traceback": text[-MAX_TEXT:]})
    sys.stderr.write(text)
    return 130 if isinstance(error, KeyboardInterrupt) else 1


def on_interrupt(*_):
    global interrupted
    if running:
        interrupted = True
        raise KeyboardInterrupt


def attempt(action, otherwise=None):
    """A step may have closed or replaced anything that the driver uses."""
    try:
        return action()
    except BaseException:
        return otherwise


def step(request):
    global running, interrupted
    os.environ.update(request["env"])
    descriptor = os.open(request["stdin"], os.O_RDONLY)
    if descriptor != 0:
        os.dup2(descriptor, 0)
        os.close(descriptor)
    os.set_inheritable(0, True)
    sys.stdin = open(0, closefd=False)
    importlib.invalidate_caches()
    interrupted, exit_code = False, 0
    signal.signal(signal.SIGINT, on_interrupt)
    try:
        running = True
        run(request["code"], "<step %d>" % request["step"])
        running = False
    except BaseException as error:
        running = False
        exit_code = attempt(lambda: report(error), 1)
    signal.signal(signal.SIGINT, on_interrupt)
    for stream in sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__:
        attempt(lambda: stream.flush())
    # A child of fork() ends where the code does, as in a script.
    if os.getpid() != DRIVER_PID:
        os._exit(exit_code)
    for descriptor in ERR, OUT:
        send({"type": "done", "step": request["step"], "exitCode": exit_code, "interrupted": interrupted}, descriptor)


# The steps get a module of their own, so that pickle and multiprocessing find what they define.
driver, main = sys.modules["__main__"], types.ModuleType("__main__")
main.__file__ = sys.argv[0] = os.path.abspath("main.py")
sys.modules["__main__"] = main
sys.path.insert(0, os.getcwd())
sys.meta_path.insert(0, ShowFigures)
builtins.display = display
for descriptor in REQUESTS, OUT, ERR:
    os.set_inheritable(descriptor, False)
send({"type": "ready"})
for line in open(REQUESTS, "rb"):
    step(loads(line.decode()))
