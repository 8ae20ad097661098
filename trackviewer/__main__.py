from trackviewer.cli.main import main

main()
