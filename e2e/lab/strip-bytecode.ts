const PYTHON = `import glob, os, sysconfig
for path in glob.glob(sysconfig.get_path('stdlib') + '/**/*.pyc', recursive=True): os.remove(path)`;

/** A shell line that makes the test image a stand-in for Docker Hub's Python, which ships no bytecode. */
export const STRIP_BYTECODE = `python3 -B -c "${PYTHON}"`;
