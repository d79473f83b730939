"""The `textcat` command. It imports nothing before it can be interrupted cleanly."""

import signal


def main() -> None:
    # `cli.main` lets these through again once it has its handlers.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
    from textcat.cli import main

    main.main()


if __name__ == "__main__":
    main()
