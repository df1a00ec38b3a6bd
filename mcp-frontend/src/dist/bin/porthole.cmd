@echo off
rem Runs Porthole on the Java of JAVA_HOME, or else of PATH. JAVA_OPTS adds JVM flags.
setlocal
set "PORTHOLE_LIB=%~dp0..\lib"
set "PORTHOLE_JAVA=java.exe"
if defined JAVA_HOME set "PORTHOLE_JAVA=%JAVA_HOME:"=%\bin\java.exe"
set "PORTHOLE_ARCHIVE=%PORTHOLE_LIB%\porthole.jsa"
set PORTHOLE_FLAGS="@%PORTHOLE_LIB%\jvm.options" -XX:+UseSerialGC -cp "%PORTHOLE_LIB%\porthole.jar"

if "%~1"=="--make-archive" goto archive
if exist "%PORTHOLE_ARCHIVE%" set PORTHOLE_FLAGS=%PORTHOLE_FLAGS% "-XX:SharedArchiveFile=%PORTHOLE_ARCHIVE%"
"%PORTHOLE_JAVA%" %PORTHOLE_FLAGS% %JAVA_OPTS% dev.porthole.cli.Main %*
exit /b %ERRORLEVEL%

:archive
"%PORTHOLE_JAVA%" %PORTHOLE_FLAGS% -Xshare:dump "-XX:SharedClassListFile=%PORTHOLE_LIB%\classes.list" "-XX:SharedArchiveFile=%PORTHOLE_ARCHIVE%"
exit /b %ERRORLEVEL%
