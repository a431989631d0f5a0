from confiqure.cli.main import main

main()
